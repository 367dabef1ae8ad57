# Add to .gitlab-ci.yml, and set the CI/CD variable FIREGATE_REPOSITORY to the git URL of your copy of firegate.
firegate:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    FIREGATE_TAG: v0.1.0
  before_script:
    # Not in the checkout, where the merge request's own toolchain file would apply.
    - (cd / && cargo install --locked --debug --git "$FIREGATE_REPOSITORY" --tag "$FIREGATE_TAG" firegate)
  script:
    # Without the target branch, the policy would be as old as the merge base.
    - git fetch --quiet origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - firegate diff-verify --format text
