module github.com/powhash/powhash/ci/api

go 1.26.0
