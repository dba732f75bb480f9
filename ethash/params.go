package ethash

import (
	"fmt"

	"github.com/powhash/powhash/internal/dag"
)

// Params defines a variant. Start from a preset's [Algorithm.Params].
type Params struct {
	EpochLength uint64 // blocks that share a dataset: 1 to 2^48

	// DatasetSize is the bytes of epoch 0's dataset, before rounding down to a
	// prime: a multiple of 128, from 1 MiB to 256 GiB. Each epoch adds 8 MiB.
	DatasetSize int64

	// DoubleFrom is the height from which epochs are twice as long, by ECIP-1099:
	// a multiple of twice EpochLength, or zero for never. The sizes then fall to those
	// of the long epoch's number, while the seed goes on as if epochs were still short.
	// It may also be 1, for long epochs from the first block, which core-geth writes as 0.
	DoubleFrom uint64
}

const (
	maxEpochLength = 1 << 48
	minDatasetSize = 1 << 20
	fromGenesis    = 1 // as DoubleFrom
)

func (p Params) check() error {
	switch {
	case p.EpochLength < 1 || p.EpochLength > maxEpochLength:
		return fmt.Errorf("ethash: EpochLength is %d, but the range is 1 to %d", p.EpochLength, uint64(maxEpochLength))
	case p.DatasetSize < minDatasetSize || p.DatasetSize > dag.MaxSize || p.DatasetSize%dag.PageSize != 0:
		return fmt.Errorf("ethash: DatasetSize is %d, but must be a multiple of %d from %d to %d", p.DatasetSize, dag.PageSize, minDatasetSize, int64(dag.MaxSize))
	case p.DoubleFrom != fromGenesis && p.DoubleFrom%(2*p.EpochLength) != 0:
		return fmt.Errorf("ethash: DoubleFrom is %d, but must be 1 or a multiple of %d, the length of a long epoch", p.DoubleFrom, 2*p.EpochLength)
	}
	return nil
}
