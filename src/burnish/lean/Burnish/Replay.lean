import Lean.Elab.Command
import Burnish.Soundness

/-! The command `replay name : claim from "data"` proves `∀ inputs, claim inputs`. It only builds terms
and hands them to the kernel, so a mistake here or in the data cannot make a false theorem. -/

namespace Burnish.Replay
open Lean Elab Command

def make (name : Name) (args : Array Expr) : Expr := mkAppN (.const (`Burnish ++ name) []) args

/-- Items in the order that `Table.get` and `Condition.part` find them in. -/
partial def interleaved (fork : Expr → Expr → Expr) (items : Array Expr) (first := 0) (step := 1) : Expr :=
  if first + step ≥ items.size then items[first]!
  else fork (interleaved fork items first (2 * step)) (interleaved fork items (first + step) (2 * step))

def table (type : Expr) (items : Array Expr) : Expr :=
  interleaved (fun even odd => make `Table.fork #[type, even, odd]) (items.map (make `Table.leaf #[type, ·]))

/-- Under `depth` binders. The outermost binder is atom 1. -/
partial def formula (depth : Nat) (e : Expr) : Except String Expr := do
  let e := e.consumeMData
  if !e.hasLooseBVars then return make `Formula.number #[e]
  if let .bvar index := e then return make `Formula.atom #[mkRawNatLit (depth - index)]
  let binary name := return make name #[← formula depth e.appFn!.appArg!, ← formula depth e.appArg!]
  match e.getAppFn.constName with
  | ``HAdd.hAdd => binary `Formula.add
  | ``HSub.hSub => binary `Formula.sub
  | ``HMul.hMul => binary `Formula.mul
  | ``Neg.neg => return make `Formula.neg #[← formula depth e.appArg!]
  | other => throw s!"{other} is not a polynomial"

def operation (depth : Nat) (e : Expr) : Except String Expr := do
  let e := e.consumeMData
  let byConstant name := return make name #[← formula depth e.appFn!.appArg!, e.appArg!]
  match e.getAppFn.constName with
  | ``HDiv.hDiv => byConstant `Operation.div
  | ``HMod.hMod => byConstant `Operation.mod
  | ``signed => byConstant `Operation.signed
  | .str `Burnish name => return make (.str `Operation name) (← e.getAppArgs.mapM (formula depth))
  | _ => return make `Operation.ring #[← formula depth e]

def condition (depth : Nat) (e : Expr) : Except String Expr := do
  let e := e.consumeMData
  if e.isConstOf ``True then return make `Condition.trivial #[]
  let (left, right) := (e.appFn!.appArg!.consumeMData, e.appArg!.consumeMData)
  let first (e : Expr) := formula depth e.appFn!.appArg!
  if e.isAppOf ``And then
    return make `Condition.within #[← first left, ← first right, ← formula depth right.appArg!]
  if !left.isAppOf ``HMod.hMod then return make `Condition.equal #[← formula depth left, ← formula depth right]
  if !right.isAppOf ``HMod.hMod then return make `Condition.multiple #[← first left, left.appArg!]
  return make `Condition.congruent #[← first left, ← first right, left.appArg!]

partial def conclusion (depth : Nat) (e : Expr) : Except String Expr := do
  let e := e.consumeMData
  if !e.isAppOf ``And || e.appFn!.appArg!.consumeMData.isAppOf ``LE.le then return ← condition depth e
  return make `Condition.both #[← condition depth e.appFn!.appArg!, ← conclusion depth e.appArg!]

/-- A claim's inputs, hypotheses and `let`s, each with the condition that it gives, and its conclusion. -/
def binders (claim : Expr) : Except String (Array (Expr × Expr) × Expr) := do
  let mut found := #[]
  let mut rest := claim
  repeat
    let (given, body) ← match rest.consumeMData with
      | .lam _ _ body _ => pure (make `Condition.trivial #[], body)
      | .forallE _ type body _ => pure (← condition found.size type, body)
      | .letE _ _ value body _ =>
        pure (make `Condition.defines #[mkRawNatLit (found.size + 1), ← operation found.size value], body)
      | _ => break
    found := found.push (rest.consumeMData, given)
    rest := body
  return (found, rest)

/-- The data's terms. A negative number is an earlier definition, a list is an application, a rule whose
name starts with a dot takes the context first, and `["", monomial, plus, minus, ...]` is a polynomial. -/
partial def term (earlier : Array Expr) (context : Expr) : Json → Expr
  | .num ⟨.ofNat n, _⟩ => mkRawNatLit n
  | .num ⟨.negSucc n, _⟩ => earlier[n]!
  | .arr items => Id.run do
    let args := (items.extract 1).map (term earlier context)
    let .str head := items[0]! | default
    if head.startsWith "." then return mkAppN (mkApp (.const ("Burnish" ++ head).toName []) context) args
    if !head.isEmpty then return make head.toName args
    let mut p := Expr.const ``Poly.nil []
    for count in [0:args.size / 3] do
      let place := args.size - 3 * count - 3
      p := mkApp4 (.const ``Poly.cons []) args[place]! args[place + 1]! args[place + 2]! p
    return p
  | _ => .const ``computed []

def declare (step : String) (declaration : Declaration) : CoreM Unit := do
  match (← getEnv).addDeclCore 0 0 declaration none with
  | .ok env => setEnv env
  | .error .deepRecursion | .error .excessiveMemory => throwError "the kernel runs out of room at {step}"
  | .error _ => throwError "the kernel rejects {step}"

def define (step : String) (name : Name) (type value : Expr) : CoreM Expr := do
  declare step (.defnDecl { name, type, value, levelParams := [], hints := .abbrev, safety := .safe })
  return .const name []

/-- Puts the claim's binders around a proof that may use `σ`, which holds their values, as variable 0. -/
def closed (claim : Name) (binders : Array (Expr × Expr)) (proof : Expr) : Expr × Expr := Id.run do
  let int := Expr.const ``Int []
  let values := binders.mapIdx fun place (binder, _) =>
    if binder.isForall then mkIntLit 0 else .bvar (binders.size - 1 - place)
  let σ := make `Table.get #[int, table int (#[mkIntLit 0] ++ values)]
  let mut value := Expr.letE `σ (.forallE `n (.const ``Nat []) int .default) σ proof false
  let inputs := (binders.takeWhile (·.1.isLambda)).size
  let mut type := mkAppN (.const claim []) (.ofFn (n := inputs) fun place => .bvar (inputs - 1 - place))
  for (binder, _) in binders.reverse do
    value := match binder with
      | .letE name type known _ _ => .letE name type known value false
      | _ => .lam binder.bindingName! binder.bindingDomain! value .default
    if binder.isLambda then type := .forallE binder.bindingName! int type .default
  return (type, value)

/-- All that the binders give, as one condition and its proof. -/
def assumptions (binders : Array (Expr × Expr)) : Expr × Expr :=
  let pair a b := Expr.app a b
  let leaves := binders.mapIdx fun place (binder, given) =>
    let bound := Expr.bvar (binders.size - place)
    pair given <| if binder.isForall then bound
      else if binder.isLet then mkApp2 (.const ``Eq.refl [1]) (.const ``Int []) bound else .const ``True.intro []
  let all := interleaved (items := #[pair (make `Condition.trivial #[]) (.const ``True.intro [])] ++ leaves) fun a b =>
    pair (make `Condition.both #[a.appFn!, b.appFn!])
      (make `Condition.holds_both #[.bvar 0, a.appFn!, b.appFn!, a.appArg!, b.appArg!])
  (all.appFn!, all.appArg!)

def replay (name claim : Name) (data : String) : CoreM Unit := do
  let .ok (.arr #[.arr fresh, .arr steps, .arr goals]) := Json.parse data | throwError "the data is malformed"
  let (binders, goal) ← ofExcept (binders (← getConstInfo claim).value!)
  let (assumed, proofs) := assumptions binders
  let operations := (fresh.map (term #[] default)).push (make `Operation.name #[make `Poly.nil #[]])
  let setting ← define "the statement" (name ++ `setting) (make `Setting #[]) <|
    make `Setting.mk #[assumed, mkRawNatLit (binders.size + 1), table (make `Operation #[]) operations]
  let root ← define "the statement" (name ++ `context) (make `Context #[]) (make `Setting.context #[setting])
  let mut earlier := #[setting, root]
  for step in steps do
    let .arr #[.str origin, context, type, value] := step | throwError "a step is malformed"
    let read := term earlier (term earlier root context)
    earlier := earlier.push (← define origin (.num name earlier.size) (read type) (read value))
  let wanted ← ofExcept (conclusion binders.size goal)
  let facts := goals.map (term earlier root)
  let evidence := facts.pop.foldr (make `Evidence.both #[root, ·, ·]) (facts.back?.getD (make `Evidence.none #[root]))
  let proof := make `Setting.sound #[setting, wanted, evidence, make `computed #[], .bvar 0, proofs]
  let (type, value) := closed claim binders (mkApp2 (.const ``id [0]) (goal.liftLooseBVars 0 1) proof)
  declare "the conclusion" (.thmDecl { name, type, value, levelParams := [] })

elab "replay " name:ident " : " claim:ident " from " data:str : command => liftCoreM do
  replay name.getId claim.getId data.getString

end Burnish.Replay
