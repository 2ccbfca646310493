package files

import (
	"bytes"
	"io"
	"math/rand"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACrewMovesEveryPieceOfEachJobAndReportsAFailure(t *testing.T) {
	var c crew
	content, random := make([]byte, 2*hurriedBytes), rand.New(rand.NewSource(1))
	random.Read(content)
	read := bytes.NewReader(content).ReadAt
	for range 20 {
		from := random.Intn(1000)
		memory := make([]byte, random.Intn(len(content)-from))
		require.NoError(t, c.share(memory, int64(from), read))
		require.True(t, bytes.Equal(content[from:][:len(memory)], memory))
	}
	require.ErrorIs(t, c.share(make([]byte, len(content)), 1, read), io.EOF)
}
