package room

import "math"

// This file derives the length of an episode and the discount from the size of the floor.

// stride returns the length of a step at full speed.
func (rm *Room) stride() float64 { return rm.spec.Robot.MaxSpeed * rm.spec.DT }

// crossing returns about how many steps it takes to cross the room.
func (rm *Room) crossing() float64 { return rm.layout.Crossing(rm.stride()) }

// EpisodeSteps returns how long an episode should be allowed to last: time for
// the robot to find itself with its sensor, and to drive the longest way to a goal
// several times. It is 100 in the paper's rooms, and never less.
func (rm *Room) EpisodeSteps() int {
	search := episodeCrossings * rm.crossing()
	if rm.spec.Sensor == LidarSensor {
		search /= math.Sqrt(float64(rm.spec.Lidar.Count))
	}
	aboutTurn := math.Pi / (rm.spec.Robot.MaxTurnRate * rm.spec.DT)
	trip := aboutTurn + rm.layout.Field().Longest/rm.stride()
	return int(roundEpisode(max(search, episodeTrips*trip)))
}

func roundEpisode(steps float64) float64 {
	return min(math.Ceil(steps/episodeUnit)*episodeUnit, maxEpisodeSteps)
}

// defaultDiscount lets a planner see as far across this room as 0.95 does across the paper's.
func (rm *Room) defaultDiscount() float64 {
	return min(1-discountHorizons/roundEpisode(episodeCrossings*rm.crossing()), maxDiscount)
}
