// The old go line in go.mod would turn off Go 1.25's defaults, such as a
// GOMAXPROCS that follows a container's CPU limit.

//go:build go1.25

//go:debug default=go1.25

package main
