name: firegate
description: Hold a pull request to the scope of its issue, under the policy of its base commit
branding:
  icon: shield
  color: orange

inputs:
  token:
    description: Fetches missing commits, and reads GitHub issues and the pull request in a merge queue
    default: ${{ github.token }}
  issue:
    description: The issue, in place of the one that the pull request names
    default: ""
  optional:
    description: With "true", a pull request that names no issue is checked for secrets alone
    default: "false"
  binary:
    description: A firegate that an earlier step installed. Without one, the action fetches its release or builds its own source
    default: ""
  check:
    description: With "false", it only builds and caches firegate, so that pull requests can restore it
    default: "true"

runs:
  using: composite
  steps:
    # Only the tag of a release is sure to mean the same code as the release's binary.
    - name: Fetch the release, or identify the source
      id: source
      if: inputs.binary == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        if [[ $REF == v[0-9]* ]]; then
          status=0
          FIREGATE_RELEASE_URL=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF \
            FIREGATE_INSTALL_DIR=$RUNNER_TEMP/firegate/bin sh packaging/install.sh || status=$?
          # 3 means that there is no such release. A wrong checksum fails the job.
          if [[ $status != 3 ]]; then exit "$status"; fi
        fi
        digest=$(find Cargo.* build.rs hooks policies src -type f -exec shasum -a 256 {} + | LC_ALL=C sort | shasum -a 256)
        echo "key=firegate-$RUNNER_OS-$RUNNER_ARCH-${digest%% *}" >> "$GITHUB_OUTPUT"

    - name: Restore an earlier build
      id: cache
      if: steps.source.outputs.key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/firegate
        key: ${{ steps.source.outputs.key }}

    # Not in the workspace, where the pull request's own toolchain file and Cargo config would apply.
    # Optimising would take minutes, to save seconds at most.
    - name: Build firegate
      if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --debug --path . --root "$RUNNER_TEMP/firegate"

    # Before the check, since a job that fails saves nothing at its end.
    - name: Save the build
      if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/firegate
        key: ${{ steps.source.outputs.key }}

    # Every commit is searched for secrets, and a default checkout holds only one.
    - name: Fetch the pull request's history
      if: inputs.check != 'false'
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha || github.sha }}
      run: |
        # The token goes to this server alone, and into no file. The empty value drops the header that
        # a checkout may have left, since GitHub refuses two.
        if [[ -n $TOKEN ]]; then
          login=$(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')
          export GIT_CONFIG_COUNT=2
          export GIT_CONFIG_KEY_0=http.$GITHUB_SERVER_URL/.extraheader GIT_CONFIG_VALUE_0=
          export GIT_CONFIG_KEY_1=$GIT_CONFIG_KEY_0 GIT_CONFIG_VALUE_1="Authorization: Basic $login"
        fi
        wanted=("$GITHUB_SHA" "$HEAD_SHA")
        if [[ -n ${GITHUB_BASE_REF:-} ]]; then
          wanted+=("+refs/heads/$GITHUB_BASE_REF:refs/remotes/origin/$GITHUB_BASE_REF")
        fi
        if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
          git fetch --quiet --no-tags --no-recurse-submodules --unshallow origin "${wanted[@]}"
        elif ! git cat-file -e "$HEAD_SHA" 2>/dev/null; then
          git fetch --quiet --no-tags --no-recurse-submodules origin "${wanted[@]}"
        fi

    - name: Check the pull request
      if: inputs.check != 'false'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        ISSUE: ${{ inputs.issue }}
        OPTIONAL: ${{ inputs.optional }}
        BINARY: ${{ inputs.binary }}
      run: |
        arguments=(diff-verify --format github)
        if [[ $OPTIONAL == true ]]; then arguments+=(--optional); fi
        if [[ -n $ISSUE ]]; then arguments+=(-- "$ISSUE"); fi
        "${BINARY:-$RUNNER_TEMP/firegate/bin/firegate}" "${arguments[@]}"
