package progpow

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/powhash/powhash/internal/dag"
)

// Params defines a variant. Start from a preset's [Algorithm.Params].
type Params struct {
	Period      uint64 // blocks that share a program
	EpochLength uint64 // blocks that share a dataset

	// Parents is how many rows of the light cache go into a dataset item:
	// a multiple of 16, up to 4096.
	Parents int

	// DatasetSize is the bytes of epoch 0's dataset, before rounding down to a
	// prime: a multiple of 128, from 1 MiB to 256 GiB. Each epoch adds 8 MiB.
	DatasetSize int64

	Registers  int // in each lane: 2 to 32
	CacheLoads int // in each round: 0 to 64
	MathSteps  int // in each round: 0 to 64

	Sealing Sealing
	Text    string // 15 bytes with SealText, and otherwise empty

	// Epochs from FreezeFrom on are all replaced by FrozenEpoch, an earlier one, as on Firo. If
	// FreezeFrom is zero, no epoch is replaced.
	FreezeFrom, FrozenEpoch uint64

	// Epochs from ScaleFrom on keep their seeds, but have the sizes of the epoch whose number is
	// Scale times theirs, as on Meowcoin. Scale is at most 1024, and zero scales no epoch.
	ScaleFrom, Scale uint64

	// Rounds is how many times a hash reads the dataset and runs the program: 1 to
	// 256. Zero means 64, which [Algorithm.Params] reports as zero.
	Rounds int

	// MathOffset shifts the choice among the 11 kinds of math step, as on Zano: kind k
	// becomes (k + MathOffset) mod 11. It is 0 to 10.
	MathOffset int
}

// A Sealing says what goes into the two Keccak permutations that open and close a hash.
type Sealing uint8

// The sealings. The zero Sealing is none of them.
const (
	SealOld    Sealing = iota + 1 // up to 0.9.3: only 64 bits pass from the opening to the closing
	SealZero                      // 0.9.4: spare words are zero
	SealPadded                    // FiroPoW: spare words hold padding
	SealText                      // KawPow: spare words hold Params.Text
)

const (
	maxParents   = 4096
	maxRegisters = 32
	maxSteps     = 64 // of each kind
	maxScale     = 1024
	textSize     = 15

	usualRounds, maxRounds = 64, 256
)

func (p Params) check() error {
	err := cmp.Or(
		within("Parents", p.Parents, dag.RowWords, maxParents, dag.RowWords),
		within("DatasetSize", p.DatasetSize, 1<<20, dag.MaxSize, dag.PageSize),
		within("Registers", p.Registers, 2, maxRegisters, 1),
		within("CacheLoads", p.CacheLoads, 0, maxSteps, 1),
		within("MathSteps", p.MathSteps, 0, maxSteps, 1),
		within("Sealing", p.Sealing, SealOld, SealText, 1),
		within("Scale", p.Scale, 0, maxScale, 1),
		within("Rounds", p.rounds(), 1, maxRounds, 1),
		within("MathOffset", p.MathOffset, 0, int(mathOps)-1, 1),
	)
	switch {
	case err != nil:
		return err
	case p.Period == 0 || p.EpochLength == 0:
		return errors.New("progpow: Period and EpochLength must be at least 1")
	case p.Sealing == SealText && len(p.Text) != textSize:
		return fmt.Errorf("progpow: Text must have %d bytes, but %.40q has %d", textSize, p.Text, len(p.Text))
	case p.Sealing != SealText && p.Text != "":
		return fmt.Errorf("progpow: Text is %.40q, but only SealText uses it", p.Text)
	case p.FrozenEpoch > 0 && p.FrozenEpoch >= p.FreezeFrom:
		return fmt.Errorf("progpow: FrozenEpoch is %d, but must come before FreezeFrom, which is %d", p.FrozenEpoch, p.FreezeFrom)
	case p.ScaleFrom > 0 && p.Scale == 0:
		return fmt.Errorf("progpow: ScaleFrom is %d, but there is no Scale", p.ScaleFrom)
	}
	return nil
}

func (p Params) rounds() int { return cmp.Or(p.Rounds, usualRounds) }

// canonical gives one spelling to parameters that mean the same.
func (p Params) canonical() Params {
	if p.Rounds == usualRounds {
		p.Rounds = 0
	}
	return p
}

// describe returns a name for parameters that match no preset. Callers may have stored such a
// name, so Rounds and MathOffset appear only where they are set.
func (p Params) describe() string {
	fields := fmt.Sprintf("Period:%d EpochLength:%d Parents:%d DatasetSize:%d Registers:%d CacheLoads:%d MathSteps:%d",
		p.Period, p.EpochLength, p.Parents, p.DatasetSize, p.Registers, p.CacheLoads, p.MathSteps)
	fields += fmt.Sprintf(" Sealing:%d Text:%s FreezeFrom:%d FrozenEpoch:%d ScaleFrom:%d Scale:%d",
		p.Sealing, p.Text, p.FreezeFrom, p.FrozenEpoch, p.ScaleFrom, p.Scale)
	if p.Rounds != 0 {
		fields += fmt.Sprintf(" Rounds:%d", p.Rounds)
	}
	if p.MathOffset != 0 {
		fields += fmt.Sprintf(" MathOffset:%d", p.MathOffset)
	}
	return "progpow{" + fields + "}"
}

func within[T int | int64 | uint64 | Sealing](name string, value, least, most, step T) error {
	switch {
	case value < least || value > most:
		return fmt.Errorf("progpow: %s is %d, but the range is %d to %d", name, value, least, most)
	case value%step != 0:
		return fmt.Errorf("progpow: %s is %d, but must be a multiple of %d", name, value, step)
	}
	return nil
}
