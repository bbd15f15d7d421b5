package reckoning

// result receives one result of a turn: where the robot stops, after how many cells,
// with what weight, and which ways it may find open there.
type result func(to location, cells int, weight float64, ways *Pattern)

// follow is the motion model. It calls yield with each result of a turn. Their
// weights add up to how likely a robot at that location is to make that turn.
func (t *Tracker) follow(from location, turn int, yield result) {
	weight := 1.0
	if from.stop >= 0 {
		if turn == Back && !t.walk.begun {
			weight = t.m.Backed + t.views[from.stop][from.heading][deadEnd]
		}
		direction := compass(int(from.heading) + turn)
		if side := &t.m.Stops[from.stop].Sides[direction]; side.To >= 0 {
			t.followMapped(side, direction, weight, yield)
			return
		}
	}
	t.followUnmapped(from, turn, weight, yield)
}

func (t *Tracker) followMapped(side *Side, direction int, weight float64, yield result) {
	to := t.locate(PoseAt(side.To, direction))
	ways := &t.views[side.To][direction]
	cells, doubt := int(side.Cells), float64(side.Doubt)
	yield(to, cells, weight*(1-doubt), ways)
	if doubt > 1e-3 {
		yield(to, cells+1, weight*doubt/2, ways)
		yield(to, max(1, cells-1), weight*doubt/2, ways)
	}
}

// followUnmapped goes cell by cell, by the walls that are known and by how common each pattern is.
func (t *Tracker) followUnmapped(from location, turn int, weight float64, yield result) {
	here, _, _ := t.sides(from, Forward, 0)
	if from.stop >= 0 {
		for d := range Directions {
			here[d] += t.m.Stops[from.stop].Sides[compass(int(from.heading)+d)].Open
		}
	}
	open := logistic(here[turn])
	unmoved := facing(here, 0)
	yield(from, 0, weight*(1-open)*t.m.Blocked, &unmoved)

	direction := compass(int(from.heading) + turn)
	weight *= open
	least := 1e-3 * weight
	for cells := 1; weight > least && cells <= longestRun; cells++ {
		sides, mapped, walked := t.sides(from, turn, cells)
		ways := facing(sides, 0)
		for i := range ways {
			ways[i] *= t.m.patterns[i]
		}
		ways.normalise()
		onward := ways[straight]
		if mapped.stop != 0 || walked.stop != 0 {
			onward *= passesStop
		}
		ways[straight] -= onward
		to := lost
		if from.frame != 0 {
			to = location{from.moved(direction, cells), int8(direction), mapped.stop - 1}
		}
		yield(to, cells, weight, &ways)
		weight *= onward
	}
}

// sides returns what the map and the walk know of the cell so many cells on after
// a turn, and the log odds of its sides, turned to put that direction at 0.
func (t *Tracker) sides(from location, turn, cells int) (open [Directions]float32, mapped, walked cell) {
	onMap, onWalk := int(from.heading)+turn, t.walk.heading+turn
	walked = t.walk.cells[t.walk.at.moved(onWalk, cells)]
	if from.frame != 0 {
		mapped = t.m.cells[from.moved(onMap, cells)]
	}
	for d := range open {
		open[d] = walked.open[compass(onWalk+d)] + mapped.open[compass(onMap+d)]
	}
	return open, mapped, walked
}
