package problem

import (
	"math"

	"github.com/reckon/reckon/world/room"
)

// These are the settings of Farnsworth, Furrer and Thorne, "Optimally Escaping a Room
// Using POMDPs" or, where it gives none, the defaults of the solvers that it used.

const (
	paperSpeed     = 5
	paperQMDPSpeed = 3
	paperResidual  = 1e-3
	// paperDESPOTSteps is the model steps of ARDESPOT.jl's default second.
	paperDESPOTSteps = 2_900_000
)

var (
	paperNoise  = room.Action{V: 1, Omega: 0.25}
	paperEscape = room.Action{V: paperSpeed, Omega: -math.Pi}
)

// presetPaper fills in the paper's settings. The caller's own stand.
func presetPaper[O any](s *roomSetup[O]) {
	s.paper = true
	s.preset("particles", "2000")
	s.preset("grid", "100x100x20")
	s.actions = turns(paperSpeed, -0.5, 0, 0.5)
	if s.Planner != "baseline" {
		s.preset("override", "true")
	}
	switch s.Planner {
	case "qmdp":
		s.actions = turns(paperQMDPSpeed, -0.5, -0.25, 0, 0.25, 0.5)
	case "pomcp", "pomcpow":
		s.preset("depth", "20")
		s.preset("exploration", "1")
		if !s.hasEffort() {
			s.Effort.Iterations = 1000
		}
	case "despot":
		s.preset("scenarios", "500")
		s.preset("depth", "90")
		s.preset("lambda", "0.01")
		s.preset("lower", "-9")
		s.preset("upper", "1")
		if !s.hasEffort() {
			s.Effort.Steps = paperDESPOTSteps
		}
	}
}

// turns returns the actions of one speed and some turn rates.
func turns(speed float64, turnRates ...float64) []room.Action {
	var actions []room.Action
	for _, omega := range turnRates {
		actions = append(actions, room.Action{V: speed, Omega: omega})
	}
	return actions
}
