/-! The operations that statements use beside Lean's own on `Int`, where `/` and `%` by a positive number
round down. This is the only part of the support that a reader of a theorem has to trust. -/

namespace Burnish

/-- The low bits of a number, read in two's complement. -/
def signed (x : Int) (bits : Nat) : Int := (x + 2 ^ (bits - 1)) % 2 ^ bits - 2 ^ (bits - 1)

/-- Bit by bit, in two's complement with no limit on the width. -/
def bitAnd (x y : Int) : Int :=
  if x = 0 then 0 else if x = -1 then y else 2 * bitAnd (x / 2) (y / 2) + x % 2 * (y % 2)
termination_by x.natAbs
decreasing_by omega

def bitOr (x y : Int) : Int := x + y - bitAnd x y

def bitXor (x y : Int) : Int := x + y - 2 * bitAnd x y

def isZero (x : Int) : Int := if x = 0 then 1 else 0

/-- A choice by a flag that is 1 or 0. -/
def select (flag ifOne ifZero : Int) : Int := flag * ifOne + (1 - flag) * ifZero

/-- By a modulus that is an input. -/
def remainder (x modulus : Int) : Int := if modulus = 0 then 0 else x % modulus

end Burnish
