package general

import "gocuda/engine/kernel"

// classOf returns the macros by which a kernel tells what kind of number a type holds.
func classOf(t kernel.Type) kernel.Defines {
	flag := map[bool]int{true: 1}
	return kernel.Defines{"INTEGER": flag[t.Integer()], "COMPLEX": flag[t.Class == kernel.Complex]}
}
