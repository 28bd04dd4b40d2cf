#!/bin/sh
# landbot's pre-receive hook for GitHub Enterprise Server, to run in landbot's hook environment.
# A repository's git config cannot be edited there, so the settings are arguments.

# What `landbot key` prints. While this is empty, every push is refused.
signing_key=''

# Repeat branch, tag, key and overrideKey as needed.
set -- "repo=$GITHUB_REPO_NAME" "key=$signing_key" branch=main
# set -- "$@" 'branch=release/*' 'tag=v*'
# set -- "$@" 'overrideKey=ssh-ed25519 AAAA...'
# set -- "$@" warn=true

# Settings for some repositories only:
# case $GITHUB_REPO_NAME in
# acme/wordcount) set -- "$@" branch=stable ;;
# esac

export PATH=/usr/bin:/bin
exec /usr/bin/landbot-pre-receive "$@"
