# Add to .gitlab-ci.yml, and put the address of your copy of firegate in FIREGATE_REPOSITORY,
# and a tag or commit there in FIREGATE_REF.

# Jobs with no rules run only in branch pipelines, and this one only in merge request pipelines.
# "Pipelines must succeed" looks at one pipeline, so with two your tests would no longer gate a merge.
# These rules give a merge request a single pipeline with every job. Merge them with any that you have.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

firegate:
  image: rust:1.95
  # If your `stages` lack this one, name any of them: with no needs, the job starts at once.
  stage: test
  needs: []
  inherit:
    default: false
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    # Written here, since a fork's pipeline gets none of the project's CI/CD variables.
    FIREGATE_REPOSITORY: https://github.com/OWNER/firegate
    FIREGATE_REF: REF
  before_script:
    # Not in the checkout, where the merge request's own toolchain file would apply.
    - (cd / && cargo install --locked --debug --git "$FIREGATE_REPOSITORY" --rev "$FIREGATE_REF" firegate)
  script:
    # Without the target branch, the policy would be as old as the merge base. A fork may lack it.
    - |
      if [ "$CI_PROJECT_ID" = "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        target=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
        git fetch --quiet origin "+refs/heads/$target:refs/remotes/origin/$target"
      fi
    - firegate diff-verify --format gitlab > gl-code-quality-report.json
  artifacts:
    reports:
      codequality: gl-code-quality-report.json
