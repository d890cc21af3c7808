import Burnish.Words
import Burnish.Polynomial

/-! A statement as data. Each `eval` unfolds to just what the statement says, and is an `abbrev` so that
the kernel unfolds it in preference to the arithmetic. -/

namespace Burnish
noncomputable section

inductive Formula where
  | atom (n : Nat)
  | number (z : Int)
  | poly (p : Poly)
  | neg (a : Formula)
  | add (a b : Formula)
  | sub (a b : Formula)
  | mul (a b : Formula)

abbrev Formula.eval (μ : Nat → Int) (e : Formula) : Int :=
  e.rec μ (fun z => z) (Poly.eval μ) (fun _ a => -a)
    (fun _ _ a b => a + b) (fun _ _ a b => a - b) (fun _ _ a b => a * b)

def Formula.toPoly (e : Formula) : Poly :=
  e.rec Poly.atom Poly.ofInt (fun p => p) (fun _ a => a.neg)
    (fun _ _ a b => a.add b) (fun _ _ a b => a.sub b) (fun _ _ a b => a.mul b)

@[simp] theorem Formula.eval_toPoly (v : Valuation) (e : Formula) : e.toPoly.eval v.value = e.eval v.value := by
  induction e <;> simp_all [toPoly, eval]

def Formula.all (test : Nat → Bool) (e : Formula) : Bool :=
  e.rec test (fun _ => true) (Poly.all fun m _ _ => test m) (fun _ a => a)
    (fun _ _ a b => a && b) (fun _ _ a b => a && b) (fun _ _ a b => a && b)

inductive Operation where
  | ring (a : Formula)
  | div (a : Formula) (divisor : Int)
  | mod (a : Formula) (divisor : Int)
  | signed (a : Formula) (bits : Nat)
  | isZero (a : Formula)
  | select (flag a b : Formula)
  | bitAnd (a b : Formula)
  | bitOr (a b : Formula)
  | bitXor (a b : Formula)
  | remainder (a b : Formula)

abbrev Operation.eval (μ : Nat → Int) : Operation → Int
  | ring a => a.eval μ
  | div a divisor => a.eval μ / divisor
  | mod a divisor => a.eval μ % divisor
  | signed a bits => Burnish.signed (a.eval μ) bits
  | isZero a => Burnish.isZero (a.eval μ)
  | select flag a b => Burnish.select (flag.eval μ) (a.eval μ) (b.eval μ)
  | bitAnd a b => Burnish.bitAnd (a.eval μ) (b.eval μ)
  | bitOr a b => Burnish.bitOr (a.eval μ) (b.eval μ)
  | bitXor a b => Burnish.bitXor (a.eval μ) (b.eval μ)
  | remainder a b => Burnish.remainder (a.eval μ) (b.eval μ)

def Operation.name (p : Poly) : Operation := .ring (.poly p)

def Operation.quotient (p : Poly) (divisor : Nat) : Operation := .div (.poly p) (.ofNat divisor)

def Operation.conjunction (p q : Poly) : Operation := .bitAnd (.poly p) (.poly q)

def Operation.all (test : Nat → Bool) : Operation → Bool
  | ring a | div a _ | mod a _ | signed a _ | isZero a => a.all test
  | select flag a b => flag.all test && a.all test && b.all test
  | bitAnd a b | bitOr a b | bitXor a b | remainder a b => a.all test && b.all test

inductive Condition where
  | trivial
  | defines (n : Nat) (operation : Operation)
  | within (lowest a limit : Formula)
  | equal (a b : Formula)
  | multiple (a : Formula) (modulus : Int)
  | congruent (a b : Formula) (modulus : Int)
  | both (first second : Condition)

abbrev Condition.holds (μ : Nat → Int) (c : Condition) : Prop :=
  c.rec True (fun n operation => μ n = operation.eval μ)
    (fun lowest a limit => lowest.eval μ ≤ a.eval μ ∧ a.eval μ < limit.eval μ)
    (fun a b => a.eval μ = b.eval μ) (fun a modulus => a.eval μ % modulus = 0)
    (fun a b modulus => a.eval μ % modulus = b.eval μ % modulus) (fun _ _ first second => first ∧ second)

theorem Condition.holds_both (μ) (a b : Condition) (first : a.holds μ) (second : b.holds μ) :
    (both a b).holds μ := ⟨first, second⟩

def Condition.all (test : Nat → Bool) (c : Condition) : Bool :=
  c.rec true (fun n operation => test n && operation.all test)
    (fun lowest a limit => lowest.all test && a.all test && limit.all test)
    (fun a b => a.all test && b.all test) (fun a _ => a.all test)
    (fun a b _ => a.all test && b.all test) (fun _ _ first second => first && second)

/-- The index's bits, lowest first, lead to one part of a conjunction. -/
def Condition.part (c : Condition) : Nat → Condition :=
  c.rec (fun _ => trivial) (fun n operation _ => defines n operation) (fun a b c _ => within a b c)
    (fun a b _ => equal a b) (fun a m _ => multiple a m) (fun a b m _ => congruent a b m)
    fun _ _ even odd index => Bool.rec (odd (Nat.div index 2)) (even (Nat.div index 2)) (Nat.beq (Nat.mod index 2) 0)

theorem Condition.holds_part {μ} {c : Condition} (h : c.holds μ) (index) : (c.part index).holds μ := by
  induction c generalizing index with
  | both a b even odd =>
    change holds μ (Bool.rec (b.part _) (a.part _) _)
    rw [choice_eq]; split
    · exact even h.1 _
    · exact odd h.2 _
  | _ => exact h

/-- An array, indexed in the same way. -/
inductive Table (α : Type) where
  | leaf (item : α)
  | fork (even odd : Table α)

abbrev Table.get (α : Type) (table : Table α) : Nat → α :=
  table.rec (fun item _ => item)
    fun _ _ even odd index => Bool.rec (odd (Nat.div index 2)) (even (Nat.div index 2)) (Nat.beq (Nat.mod index 2) 0)

variable {test : Nat → Bool} {μ ν : Nat → Int} (agree : ∀ m, test m → μ m = ν m)
include agree

theorem Formula.eval_congr {e : Formula} (h : e.all test) : e.eval μ = e.eval ν := by
  induction e with
  | atom n => exact agree n h
  | poly p =>
    change p.eval μ = p.eval ν
    induction p with
    | nil => rfl
    | cons m a b rest ih =>
      have ⟨first, others⟩ := @Poly.all_cons (fun m _ _ => test m) m a b rest h
      rw [Poly.eval, Poly.eval, ih others, agree m first]
  | _ => clear agree; simp_all [all, eval]

theorem Operation.eval_congr {operation : Operation} (h : operation.all test) :
    operation.eval μ = operation.eval ν := by
  have same := @Formula.eval_congr _ _ _ agree
  cases operation <;> simp only [all, Bool.and_eq_true] at h <;> simp only [eval, same, h]

theorem Condition.holds_congr {c : Condition} (h : c.all test) : c.holds μ ↔ c.holds ν := by
  have same := @Formula.eval_congr _ _ _ agree
  induction c with
  | trivial => rfl
  | both a b first second => exact and_congr (first (Bool.and_eq_true_iff.mp h).1) (second (Bool.and_eq_true_iff.mp h).2)
  | defines n operation =>
    have ⟨atom, others⟩ := Bool.and_eq_true_iff.mp h
    change μ n = _ ↔ ν n = _
    rw [agree n atom, Operation.eval_congr agree others]
  | _ => simp only [all, Bool.and_eq_true] at h; simp only [holds, same, h]

end
end Burnish
