import Lean.Elab.SyntheticMVars

/-! `by_lines claim` means what `claim` does. Lean's time on a chain of `let`s grows with the square of its
length, so this hands it each line alone, with only the variables that the line mentions. -/

namespace Burnish.Lines
open Lean Elab Term

partial def namesIn (line : Syntax) : List Name :=
  if line.isIdent then [line.getId] else line.getArgs.toList.flatMap namesIn

/-- `places` numbers the `let`s among the `depth` binders that are around the line. -/
def alone (places : NameMap Nat) (depth : Nat) (type : Expr) (line : Syntax) : TermElabM Expr := do
  let used := ((namesIn line).eraseDups.filterMap fun name => (places.find? name).map (name, ·)).toArray
  Meta.withLocalDeclsDND (used.map (·.1, Int.mkType)) fun standIns => do
    let meaning ← instantiateMVars (← withSynthesize (elabTermEnsuringType line type))
    return meaning.replaceFVars standIns (used.map fun (_, place) => .bvar (depth - 1 - place))

partial def chain (places : NameMap Nat) (depth : Nat) : Syntax → TermElabM Expr
  | `(let $name:ident : Int := $value; $rest) => do
    let known ← alone places depth Int.mkType value
    return .letE name.getId Int.mkType known (← chain (places.insert name.getId depth) (depth + 1) rest) false
  | `($hypothesis → $rest) =>
    return .forallE `given (← alone places depth (.sort 0) hypothesis) (← chain places (depth + 1) rest) .default
  | `($first ∧ $rest) => return mkAnd (← alone places depth (.sort 0) first) (← chain places depth rest)
  | last => alone places depth (.sort 0) last

elab "by_lines " claim:term : term => chain {} 0 claim

end Burnish.Lines
