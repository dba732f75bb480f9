//go:build !purego

package progpow

// methods is every fast backend of this architecture, fastest first.
var methods = []*method{
	{
		name: "neon", available: true,
		mixParents: mixParentsNEON, fill: fillGeneric, fold: foldGeneric, runOne: runOneNEON,
	},
	generic,
}

//go:noescape
func prefetchRow(p *row)

//go:noescape
func prefetchEntry(p *entry)

//go:noescape
func mixParentsNEON(c *chains, n int, cache *lightCache, from, to int)

//go:noescape
func runOneNEON(regs []registers, entries []*entry, steps []step, t *table, r int)
