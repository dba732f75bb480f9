// Package integration tests against counterparts that share no code with the
// library. It runs examples/stratum, as a program, on the pool foundation-stratum
// in front of btcd and ltcd, and gives package stratum's blocks to litecoind and
// btcd. The script named run installs them and runs the tests.
//
// It is a module of its own so that the library does not depend on them.
package integration
