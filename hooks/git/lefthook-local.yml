# Installed by firegate, so that its checks outlive `lefthook install`.
rc: '"$(git rev-parse --git-common-dir)/firegate-lefthook.sh"'
