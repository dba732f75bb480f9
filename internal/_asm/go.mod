module github.com/powhash/powhash/internal/_asm

go 1.26.0
