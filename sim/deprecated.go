package sim

import "github.com/indexq/indexq/sim/script"

// formerApp is the type of Sim.World, which keeps its released type.
type formerApp = script.World
