package device

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABufferIsLockedOnceUntilItsLastUserLetsGo(t *testing.T) {
	var pins Pins
	memory, locks := make([]byte, 30), 0
	lock := func() func() {
		locks++
		return func() { locks-- }
	}
	first, second := pins.Add(memory[10:20], lock), pins.Add(memory[10:20], lock)
	assert.Equal(t, 1, locks)
	first()
	assert.True(t, pins.Contains(memory[12:20]))
	assert.False(t, pins.Contains(memory[12:21]))
	assert.False(t, pins.Contains(memory[9:11]))
	second()
	assert.Zero(t, locks)
	assert.False(t, pins.Contains(memory[12:20]))

	defer pins.Add(memory, func() func() { return nil })()
	assert.False(t, pins.Contains(memory))
}
