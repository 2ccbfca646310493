package files

import (
	"bytes"
	"io"
	"math/rand"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACopyPoolMovesEveryPieceOfEachTransferAndReportsAFailure(t *testing.T) {
	var p copyPool
	content, random := make([]byte, 2*pollBytes), rand.New(rand.NewSource(1))
	random.Read(content)
	read := bytes.NewReader(content).ReadAt
	for range 20 {
		from := random.Intn(1000)
		memory := make([]byte, random.Intn(len(content)-from))
		require.NoError(t, p.run(memory, int64(from), read))
		require.True(t, bytes.Equal(content[from:][:len(memory)], memory))
	}
	require.ErrorIs(t, p.run(make([]byte, len(content)), 1, read), io.EOF)
}
