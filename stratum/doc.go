// Package stratum turns the jobs and submits of Stratum v1 into work to hash, for
// pools and miners alike, and a share into a block that the node takes. It has no
// sockets, and imports no family.
//
// Each dialect has a job and a submit, which marshal to and from their JSON arrays:
//   - [Job] and [Submit] in Bitcoin's, which sha256d, scrypt and yescrypt coins speak;
//   - [KawPowJob] and [KawPowSubmit] in KawPow's;
//   - [EthashJob] and [EthashSubmit] in ETHPROXY, and with an Ethash node;
//   - [EthStratumJob] and [EthStratumSubmit] in EthereumStratum/1.0.0.
//
// A [Session] joins a job and a submit into a header or a share; in ETHPROXY, the
// job does. A [Body] reads a node's template and completes the block. For merged
// mining, an [AuxTree] commits to other chains' blocks, and proves their work.
//
// # What the parsers take
//
// Hex may be in either case, with or without 0x, and with spaces around it. Items
// after the last known one are ignored. A job ID or a worker may be a JSON
// number. A job's clean flag may be absent, null, 0 or 1, or in quotes.
//
// A JSON number in place of hex is refused, since it could be in either base. So
// is hex of the wrong length, except where a type says otherwise, and null in
// place of the params or the result. An error names the field, quotes at most 64
// bytes of it, and leaves the receiver as it was.
//
// # Limits
//
//	the template of a Body         1 GiB
//	the params of a Job            4 MiB
//	any other params or result     16 KiB
//	Coinb1 and Coinb2, each        512 KiB
//	Branches                       32
//	Extranonce2                    64 bytes
//	an ID's Text                   256 bytes
//	Worker                         1024 bytes
//
// Params and results are measured before they are read or copied, and hex and
// branches before they are decoded. Marshalling has the same limits, so what it
// writes can be read.
package stratum
