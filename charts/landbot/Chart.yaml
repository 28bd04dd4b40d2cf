apiVersion: v2
name: landbot
description: A merge bot that checks a worker's READY line, merges it, and signs a landing record
type: application
version: 0.1.0
appVersion: devel
kubeVersion: ">=1.27.0-0"
keywords: [git, merge-queue, gitea, github]
