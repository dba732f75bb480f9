package cli

// Importing a family lets powhash.Lookup find its algorithms.
import (
	_ "github.com/powhash/powhash/sha256d" // Bitcoin
)
