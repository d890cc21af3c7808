import Burnish.Condition
import Burnish.Conjunction

/-! From conditions to facts about polynomials, and back. -/

namespace Burnish
noncomputable section
open Poly

structure Given (Γ : Context) where
  condition : Condition
  proof : ∀ v, Γ v → condition.holds v.value

def inBlock (size : Int) (p : Poly) : List Poly :=
  if 0 < size then [p, (ofInt size).sub (p.add (constant 1 0))] else []

theorem inBlock_holds {size p} {v : Valuation} (h : 0 < size → 0 ≤ p.eval v.value ∧ p.eval v.value < size) :
    ∀ q ∈ inBlock size p, 0 ≤ q.eval v.value := by
  unfold inBlock; split
  · have := h ‹_›; simp; omega
  · simp

def Condition.nonnegs : Condition → List Poly
  | within lowest a limit => [a.toPoly.sub lowest.toPoly, limit.toPoly.sub (a.toPoly.add (constant 1 0))]
  | defines n (.div a divisor) => inBlock divisor (a.toPoly.sub ((ofInt divisor).mul (atom n)))
  | defines n (.mod _ divisor) => inBlock divisor (atom n)
  | defines n (.signed _ bits) => inBlock (2 ^ bits) ((atom n).add (ofInt (2 ^ (bits - 1))))
  | defines n (.isZero a) =>
    [atom n, (constant 1 0).sub (atom n), (a.toPoly.mul a.toPoly).add ((atom n).add (constant 0 1))]
  | defines n (.remainder _ _) => [atom n]
  | _ => []

/-- A modulus, and a polynomial that is a multiple of it. -/
def Condition.asMultiple : Condition → Nat × Poly
  | equal a b => (0, a.toPoly.sub b.toPoly)
  | multiple a modulus => (modulus.natAbs, a.toPoly)
  | congruent a b modulus => (modulus.natAbs, a.toPoly.sub b.toPoly)
  | defines n (.ring a) => (0, (atom n).sub a.toPoly)
  | defines n (.select flag a b) => (0, (atom n).sub (Conjunction.choice flag.toPoly a.toPoly b.toPoly))
  | defines n (.mod a divisor) => (divisor.natAbs, (atom n).sub a.toPoly)
  | defines n (.signed a bits) => (2 ^ bits, (atom n).sub a.toPoly)
  | defines n (.isZero a) => (0, (atom n).mul a.toPoly)
  | _ => (0, nil)

theorem dvd_mod_sub (a m : Int) : m ∣ a % m - a := ⟨-(a / m), by rw [Int.emod_def]; grind⟩

theorem congruent_iff {a b m : Int} : a % m = b % m ↔ m ∣ a - b := by
  rw [Int.emod_eq_emod_iff_emod_sub_eq_zero, Int.dvd_iff_emod_eq_zero]

theorem Condition.nonnegs_hold {c : Condition} {v : Valuation} (h : c.holds v.value) :
    ∀ p ∈ c.nonnegs, 0 ≤ p.eval v.value := by
  have block (a : Int) {size : Int} (positive : 0 < size) : 0 ≤ a % size ∧ a % size < size :=
    ⟨Int.emod_nonneg _ (by omega), Int.emod_lt_of_pos _ positive⟩
  unfold nonnegs; split <;> try simp only [holds, Operation.eval] at h
  · simp; omega
  · exact inBlock_holds fun positive => by simpa [h, Int.emod_def] using block _ positive
  · exact inBlock_holds fun positive => by simpa [h] using block _ positive
  · exact inBlock_holds fun positive => by simpa [h, signed] using block _ positive
  · have square (a : Int) (h : a ≠ 0) : 0 < a * a := by
      rcases Int.lt_or_gt_of_ne h with h | h
      · exact Int.mul_pos_of_neg_of_neg h h
      · exact Int.mul_pos h h
    unfold isZero at h
    split at h <;> rename_i known <;> simp [h]
    · simp [known]
    · have := square _ known; omega
  · unfold remainder at h
    split at h <;> simp [h]
    exact Int.emod_nonneg _ ‹_›
  · simp

theorem Condition.asMultiple_holds {c : Condition} {v : Valuation} (h : c.holds v.value) :
    (c.asMultiple.1 : Int) ∣ c.asMultiple.2.eval v.value := by
  unfold asMultiple; split <;> try simp only [holds, Operation.eval] at h
  · simp [h]
  · simpa [Int.natAbs_dvd] using Int.dvd_of_emod_eq_zero h
  · simpa [Int.natAbs_dvd] using congruent_iff.mp h
  · simp [h]
  · simp [h, Conjunction.choice, select]; grind
  · simpa [Int.natAbs_dvd, h] using dvd_mod_sub ..
  · simpa [h, signed, Int.sub_sub, Int.add_comm] using dvd_mod_sub (_ + _) _
  · unfold isZero at h
    split at h <;> simp [*]
  · simp

variable (Γ : Context)

namespace Given

def nonneg (index : Nat) (g : Given Γ) : Nonneg Γ :=
  .oneOf Γ g.condition.nonnegs index fun v given => Condition.nonnegs_hold (g.proof v given)

def multiple (g : Given Γ) : Multiple Γ :=
  ⟨g.condition.asMultiple.1, g.condition.asMultiple.2, fun v given => Condition.asMultiple_holds (g.proof v given)⟩

def conjunction : Given Γ → Conjunction Γ
  | ⟨.defines n (.bitAnd a b), proof⟩ => ⟨a.toPoly, b.toPoly, atom n, fun v given => by simpa using (proof v given).symm⟩
  | _ => .ones Γ nil

def ofConjunction (h : Conjunction Γ) (n : Nat) (a b : Formula) (result : Poly)
    (proof : ∀ v, Γ v → a.eval v.value = h.x.eval v.value → b.eval v.value = h.y.eval v.value →
      v.value n = result.eval v.value) : Multiple Γ :=
  if ok : a.toPoly.same h.x && b.toPoly.same h.y then ⟨0, (atom n).sub result, fun v given => by
    simp only [Bool.and_eq_true] at ok
    simp [proof v given (by simpa using eval_same v.value ok.1) (by simpa using eval_same v.value ok.2)]⟩
  else .zero Γ

/-- A bitwise operation in terms of its operands' conjunction. -/
def bitwise (h : Conjunction Γ) : Given Γ → Multiple Γ
  | ⟨.defines n (.bitAnd a b), proof⟩ => ofConjunction Γ h n a b h.value fun v given x y =>
    (proof v given).trans (by simp [Operation.eval, x, y, h.proof v given])
  | ⟨.defines n (.bitOr a b), proof⟩ => ofConjunction Γ h n a b h.either fun v given x y =>
    (proof v given).trans (by simp [Operation.eval, x, y, h.proof v given, bitOr, Conjunction.either])
  | ⟨.defines n (.bitXor a b), proof⟩ => ofConjunction Γ h n a b h.difference fun v given x y =>
    (proof v given).trans (by simp [Operation.eval, x, y, h.proof v given, bitXor, Conjunction.difference])
  | _ => .zero Γ

end Given

/-- A fact that says `remainder dividend modulus = value`. -/
structure Remainder (Γ : Context) where
  (dividend modulus value : Poly)
  proof : ∀ v, Γ v → remainder (dividend.eval v.value) (modulus.eval v.value) = value.eval v.value

theorem remainder_eq_zero {x m} : remainder x m = 0 ↔ m = 0 ∨ m ∣ x := by
  unfold remainder; split <;> simp [*, Int.dvd_iff_emod_eq_zero]

namespace Remainder

def ofMultiple (modulus factor : Poly) : Remainder Γ :=
  ⟨factor.mul modulus, modulus, nil, fun v _ => by simpa using remainder_eq_zero.mpr (.inr (Int.dvd_mul_left ..))⟩

def given : Given Γ → Remainder Γ
  | ⟨.defines n (.remainder a b), proof⟩ =>
    ⟨a.toPoly, b.toPoly, atom n, fun v given => by simpa using (proof v given).symm⟩
  | _ => ofMultiple Γ nil nil

def atMost (h : Remainder Γ) (natural : Nonneg Γ) (ok : natural.shows h.modulus) : Nonneg Γ :=
  ⟨h.modulus.sub h.value, fun v given => by
    have := Nonneg.shown ok given
    rw [eval_sub, ← h.proof v given, remainder]; split
    · omega
    · have := Int.emod_lt_of_pos (h.dividend.eval v.value) (b := h.modulus.eval v.value) (by omega); omega⟩

/-- Adding a multiple of another dividend that leaves nothing keeps a remainder. -/
def add (factor : Poly) (h other : Remainder Γ) (zero : Multiple Γ)
    (ok : zero.showsZero other.value && other.modulus.same h.modulus) : Remainder Γ :=
  ⟨h.dividend.add (factor.mul other.dividend), h.modulus, h.value, fun v given => by
    simp only [Bool.and_eq_true] at ok
    have divides := remainder_eq_zero.mp ((other.proof v given).trans (Multiple.shown ok.1 given))
    rw [eval_same _ ok.2] at divides
    rw [← h.proof v given, eval_add, eval_mul]
    rcases divides with zero | ⟨k, multiple⟩
    · simp [remainder, zero]
    · simp [remainder, multiple, Int.mul_left_comm (factor.eval _)]⟩

def unique (a b : Remainder Γ) (zero : Multiple Γ)
    (ok : zero.showsZero (a.dividend.sub b.dividend) && a.modulus.same b.modulus) : Multiple Γ :=
  ⟨0, a.value.sub b.value, fun v given => by
    simp only [Bool.and_eq_true] at ok
    have same := Multiple.shown ok.1 given
    rw [eval_sub, Int.sub_eq_zero] at same
    simp [← a.proof v given, ← b.proof v given, same, eval_same _ ok.2]⟩

end Remainder

/-- Facts for each part of a conclusion. -/
inductive Evidence (Γ : Context) where
  | none
  | range (low high : Nonneg Γ)
  | multiple (h : Multiple Γ)
  | both (first second : Evidence Γ)

def Multiple.shows {Γ} (h : Multiple Γ) (modulus : Int) (p : Poly) : Bool :=
  Nat.beq h.modulus modulus.natAbs && p.same h.poly

theorem Multiple.divides {Γ} {h : Multiple Γ} {modulus p} (ok : h.shows modulus p) {v} (given : Γ v) :
    modulus ∣ p.eval v.value := by
  simp only [shows, Bool.and_eq_true, Nat.beq_eq] at ok
  simpa [ok.1, eval_same v.value ok.2, Int.natAbs_dvd] using h.proof v given

def Evidence.shows {Γ} : Evidence Γ → Condition → Bool
  | _, .trivial => true
  | range low high, .within lowest a limit =>
    low.shows (a.toPoly.sub lowest.toPoly) && high.shows (limit.toPoly.sub (a.toPoly.add (constant 1 0)))
  | multiple h, .equal a b => h.shows 0 (a.toPoly.sub b.toPoly)
  | multiple h, .multiple a modulus => h.shows modulus a.toPoly
  | multiple h, .congruent a b modulus => h.shows modulus (a.toPoly.sub b.toPoly)
  | both first second, .both a b => first.shows a && second.shows b
  | _, _ => false

theorem Evidence.shown {Γ} {e : Evidence Γ} {c} (ok : e.shows c) {v} (given : Γ v) : c.holds v.value := by
  fun_induction shows e c
  · trivial
  · simp only [Bool.and_eq_true] at ok
    have low := Nonneg.shown ok.1 given
    have high := Nonneg.shown ok.2 given
    simp at low high
    exact ⟨by omega, by omega⟩
  · exact (by simpa [Int.sub_eq_zero] using Multiple.divides ok given : Formula.eval .. = Formula.eval ..)
  · exact Int.emod_eq_zero_of_dvd (by simpa using Multiple.divides ok given)
  · exact congruent_iff.mpr (by simpa using Multiple.divides ok given)
  · rename_i first second
    simp only [Bool.and_eq_true] at ok
    exact ⟨first ok.1, second ok.2⟩
  · contradiction

end
end Burnish
