//go:build !purego

package yescrypt

// methods returns every fast backend of this architecture, fastest first.
func methods() []method {
	return []method{
		{
			name: "neon", available: true, fill: fillNEON,
			mix05: []mixFunc{mix05x1NEON, mix05x2NEON},
			mix10: []mixFunc{mix10x1NEON, mix10x2NEON},
		},
		generic,
	}
}

//go:noescape
func fillNEON(c *chain, rounds int)

//go:noescape
func mix05x1NEON(c *chain, size int, save bool)

//go:noescape
func mix05x2NEON(c *chain, size int, save bool)

//go:noescape
func mix10x1NEON(c *chain, size int, save bool)

//go:noescape
func mix10x2NEON(c *chain, size int, save bool)
