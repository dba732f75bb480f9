//go:build !cuda

package customtest

import (
	"context"

	"github.com/powhash/powhash/custom/internal/usercode"
)

func compileForCUDA(context.Context, *usercode.Code) (compiled bool, err error) { return false, nil }
