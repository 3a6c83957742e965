from simkit.jit.rng import Rng
from simkit.core.strategy import parameter, memory
