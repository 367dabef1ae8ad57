# Add to bitbucket-pipelines.yml, and put the address of your copy of firegate in the install line,
# with a tag or commit there for REF.
# For titles, authors and comments, set the secured repository variable BITBUCKET_TOKEN to an access
# token that may read pull requests.
pipelines:
  pull-requests:
    "**":
      - step:
          name: firegate
          image: rust:1.95
          clone:
            depth: full
          script:
            # Not in the checkout, where the pull request's own toolchain file would apply.
            - (cd / && cargo install --locked --debug --git https://github.com/OWNER/firegate --rev REF firegate)
            # The clone holds one branch, and does not know which is the default.
            - git fetch --quiet origin "+refs/heads/*:refs/remotes/origin/*"
            - git remote set-head origin --auto
            - firegate diff-verify --format text
