package island

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"
)

// started has the nodes that wait to be linked.
var started = linker{byAlias: map[string]*node{}, byBuffer: map[*byte][]*node{}}

// linker finds the neighbours of started nodes, by the aliases in their tags and the buffers that they share.
type linker struct {
	sync.Mutex
	byAlias  map[string]*node
	byBuffer map[*byte][]*node
}

func (b Buffer) key() *byte { return unsafe.SliceData(b.Memory) }

func (n *node) buffers() []Buffer { return slices.Concat(n.connections.Inputs, n.connections.Outputs) }

func (l *linker) add(n *node) {
	l.byAlias[n.connections.Alias] = n
	for _, buffer := range n.buffers() {
		l.byBuffer[buffer.key()] = append(l.byBuffer[buffer.key()], n)
	}
}

func (l *linker) remove(n *node) {
	if l.byAlias[n.connections.Alias] == n {
		delete(l.byAlias, n.connections.Alias)
	}
	for _, buffer := range n.buffers() {
		key := buffer.key()
		if l.byBuffer[key] = slices.DeleteFunc(l.byBuffer[key], func(m *node) bool { return m == n }); len(l.byBuffer[key]) == 0 {
			delete(l.byBuffer, key)
		}
	}
}

// withdraw returns a node's island, or forgets the node if it has none yet.
func (l *linker) withdraw(n *node) *island {
	l.Lock()
	defer l.Unlock()
	if n.island == nil {
		l.remove(n)
	}
	return n.island
}

// reachable returns first and all that neighbours leads to from there.
func reachable(first *node, neighbours func(*node) []*node) []*node {
	found, seen := []*node{first}, map[*node]bool{first: true}
	for i := 0; i < len(found); i++ {
		for _, n := range neighbours(found[i]) {
			if !seen[n] {
				found, seen[n] = append(found, n), true
			}
		}
	}
	return found
}

func olderFirst(a, b *node) int { return cmp.Compare(a.block.ID, b.block.ID) }

// Open links the blocks that are running, and returns once their islands are planned and compiled, all side by side.
func Open(blocks ...*Block) {
	var islands []*island
	for _, b := range blocks {
		if n := b.running(); n != nil {
			for _, isl := range started.handshake(n) {
				go isl.openAndUnlock()
				islands = append(islands, isl)
			}
			islands = append(islands, n.island)
		}
	}
	for _, isl := range islands {
		<-isl.opened
	}
}

// handshake links the twins that share buffers with a node, directly or through each other, and returns their islands,
// locked. Those twins are of one flowgraph, so all have started. If they are linked already, it returns none.
func (l *linker) handshake(first *node) (islands []*island) {
	l.Lock()
	defer l.Unlock()
	if first.island != nil {
		return nil
	}
	group := reachable(first, func(n *node) (sharers []*node) {
		for _, buffer := range n.buffers() {
			sharers = append(sharers, l.byBuffer[buffer.key()]...)
		}
		return sharers
	})
	slices.SortFunc(group, olderFirst)
	for _, n := range group {
		for port := range n.inputs {
			l.link(n, port)
		}
	}
	for _, n := range group {
		if n.island == nil {
			members := reachable(n, l.neighboursInIsland)
			slices.SortFunc(members, olderFirst)
			islands = append(islands, newIsland(members))
		}
	}
	for _, n := range group {
		l.remove(n)
	}
	for _, isl := range islands {
		isl.Lock()
		for _, n := range isl.nodes {
			n.linked.Store(isl)
		}
	}
	return islands
}

// link joins an input to the twin that its tag names, if that writes this very buffer on the same device.
func (l *linker) link(n *node, port int) {
	writer, in := l.byAlias[n.connections.UpstreamAlias(port)], n.inputs[port]
	if writer == nil {
		return
	}
	for _, out := range writer.outputs {
		if out.buffer.key() == in.buffer.key() {
			in.writer, out.twins = out, append(out.twins, in)
			if n.canJoin(writer) {
				in.link, out.links = out, append(out.links, in)
			}
		}
	}
}

// canJoin reports whether two nodes can be in one island.
func (n *node) canJoin(other *node) bool {
	return n.block.Device == other.block.Device && n.onDevice() && other.onDevice()
}

// neighboursInIsland returns the twins that a node is linked to, or shares an upload with.
func (l *linker) neighboursInIsland(n *node) (found []*node) {
	for _, in := range n.inputs {
		if in.link != nil {
			found = append(found, in.link.node)
			continue
		}
		for _, other := range l.byBuffer[in.buffer.key()] {
			uploadsToo := func(o *input) bool { return o.link == nil && o.buffer.key() == in.buffer.key() }
			if n.canJoin(other) && slices.ContainsFunc(other.inputs, uploadsToo) {
				found = append(found, other)
			}
		}
	}
	for _, out := range n.outputs {
		for _, in := range out.links {
			found = append(found, in.node)
		}
	}
	return found
}
