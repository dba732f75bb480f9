// Package integration tests examples/stratum, as a program, against counterparts
// that share no code with it: the pool foundation-stratum, and the nodes btcd and
// ltcd. The script named run installs them and runs the tests.
//
// It is a module of its own so that the library does not depend on them.
package integration
