package yescrypt

import (
	_ "embed"
	"fmt"

	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/gpu"
)

var (
	//go:embed cl/yescrypt/team.cl
	teamSource string
	//go:embed cl/yescrypt/sboxes.cl
	yescryptSBoxesSource string
	//go:embed cl/yescrypt/blockmix.cl
	blockMixSource string
	//go:embed cl/yescrypt/smix.cl
	yescryptSMixSource string
	//go:embed cl/yescrypt/smix_registers.cl
	smixRegistersSource string
)

// A yescryptLayout is the layout of version 0.5. See cl/yescrypt/team.cl.
type yescryptLayout struct {
	groups        int  // the groups in a full launch
	wave          int  // the groups that run at once
	teams         int  // the teams in each group: one for each hash
	canInterleave bool // interleaving the S-boxes would avoid bank conflicts
	inRegisters   bool // X is in registers; see cl/yescrypt/smix_registers.cl
}

const (
	teamSize     = 4 // one thread for each lane of pwxform
	warpTeams    = 8 // the teams in a warp
	inRegistersR = 8 // the r at which X fits in registers

	// stagingBytes is the shared memory that smix needs for each thread, S-boxes
	// aside: a lane of staging, and a word for team_shuffle.
	stagingBytes = 20
)

func yescryptLayoutFor(d driver.Props, r int) yescryptLayout {
	l := yescryptLayout{groups: d.Units, wave: d.Units, teams: 2, canInterleave: d.HasWarpOps()}
	l.inRegisters = l.canInterleave && r == inRegistersR
	if !d.GPU {
		return l
	}
	l.teams = max(min(d.MaxShared/Version05.sboxesBytes(), d.MaxGroup/teamSize), 1)
	for l.teams > 1 && l.groupShared() > d.MaxShared {
		l.teams--
	}
	if resident := d.Resident(l.groupShared()); resident > 1 {
		l.wave *= resident
		l.groups = 2 * l.wave // resident is an estimate, so launch a second wave in case more groups fit
	}
	return l
}

func (l yescryptLayout) hashes() int { return l.groups * l.teams }

func (l yescryptLayout) groupHashes() int { return l.teams }

// atMost keeps every multiprocessor busy if it can, and leaves no second wave part empty.
func (l yescryptLayout) atMost(n int64, units int) layout {
	if n < int64(l.hashes()) {
		l.teams = min(l.teams, max(int(n)/units, 1))
		l.groups = gpu.WholeWaves(min(l.groups, int(n)/l.teams), l.wave)
	}
	// Once each scheduler has a group, one more group slows its multiprocessor by a seventh, and the
	// launch waits for the slowest. So drop the uneven groups, unless they add more than that.
	if even := gpu.WholeWaves(l.groups, units); even >= gpu.Schedulers*units && l.groups-even < even/6 {
		l.groups = even
	}
	return l
}

// interleaved needs a full warp of teams. With fewer, passing lanes between threads
// costs more than the bank conflicts that it avoids.
func (l yescryptLayout) interleaved() bool { return l.canInterleave && l.teams >= warpTeams }

// threads returns the size of a group, which is whole warps if interleaved.
func (l yescryptLayout) threads() int {
	if l.interleaved() {
		return gpu.Groups(l.teams, warpTeams) * warpTeams * teamSize
	}
	return l.teams * teamSize
}

func (l yescryptLayout) grid(count int) gpu.Grid {
	return gpu.Grid{Groups: gpu.Groups(count, l.teams), GroupSize: l.threads(), Shared: l.teams * Version05.sboxesBytes()}
}

func (l yescryptLayout) groupShared() int { return l.grid(1).Shared + l.threads()*stagingBytes }

func (l yescryptLayout) smixSource() string {
	defines := fmt.Sprintf("#define GROUP %d\n#define INTERLEAVED %d\n", l.threads(), bit[l.interleaved()])
	if l.inRegisters {
		return defines + teamSource + yescryptSBoxesSource + smixRegistersSource
	}
	return defines + teamSource + yescryptSBoxesSource + blockMixSource + yescryptSMixSource
}
