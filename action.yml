name: firegate
description: Hold a pull request to the scope of its issue, under the policy of its base commit
branding:
  icon: shield
  color: orange

inputs:
  token:
    description: Reads GitHub issues, and the pull request in a merge queue
    default: ${{ github.token }}
  issue:
    description: The issue, in place of the one that the pull request names
    default: ""
  optional:
    description: With "true", a pull request that names no issue is checked for secrets alone
    default: "false"
  binary:
    description: A firegate that an earlier step installed. Without one, the action builds its own source
    default: ""

runs:
  using: composite
  steps:
    - name: Identify the source
      id: source
      if: inputs.binary == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        digest=$(find Cargo.* build.rs hooks policies src -type f -exec shasum -a 256 {} + | LC_ALL=C sort | shasum -a 256)
        echo "digest=${digest%% *}" >> "$GITHUB_OUTPUT"

    - name: Restore an earlier build
      id: cache
      if: inputs.binary == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/firegate
        key: firegate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    # Not in the workspace, where the pull request's own toolchain file and Cargo config would apply.
    # Optimising would take minutes, to save seconds at most.
    - name: Build firegate
      if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --debug --path . --root "$RUNNER_TEMP/firegate"

    # Every commit is searched for secrets, and a default checkout holds only one.
    - name: Fetch the pull request's history
      shell: bash
      env:
        HEAD_SHA: ${{ github.event.pull_request.head.sha || github.sha }}
      run: |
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
