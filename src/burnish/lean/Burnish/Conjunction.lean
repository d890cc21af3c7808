import Burnish.Bits
import Burnish.Facts

/-! Facts that say `x & y = value`, and what follows from them. -/

namespace Burnish
noncomputable section
open Poly

structure Conjunction (Γ : Context) where
  (x y value : Poly)
  proof : ∀ v, Γ v → bitAnd (x.eval v.value) (y.eval v.value) = value.eval v.value

variable (Γ : Context)

def Nonneg.shows {Γ} (h : Nonneg Γ) (p : Poly) : Bool := p.atLeast h.poly

theorem Nonneg.shown {Γ} {h : Nonneg Γ} {p} (ok : h.shows p) {v} (given : Γ v) : 0 ≤ p.eval v.value :=
  Int.le_trans (h.proof v given) (eval_atLeast v ok)

def Multiple.showsZero {Γ} (h : Multiple Γ) (p : Poly) : Bool := Nat.beq h.modulus 0 && p.same h.poly

theorem Multiple.shown {Γ} {h : Multiple Γ} {p} (ok : h.showsZero p) {v} (given : Γ v) : p.eval v.value = 0 :=
  have ⟨exact, same⟩ := Bool.and_eq_true_iff.mp ok
  (eval_same _ same).trans (h.eq_zero exact given)

namespace Conjunction

def weaken (p : Poly) (h : Conjunction Γ) : Conjunction (Γ.assuming p) :=
  ⟨h.x, h.y, h.value, fun v given => h.proof v given.1⟩

def swap (h : Conjunction Γ) : Conjunction Γ := ⟨h.y, h.x, h.value, fun v given => bitAnd_comm .. ▸ h.proof v given⟩

def restate (x y : Poly) (h : Conjunction Γ) (left right : Multiple Γ)
    (ok : left.showsZero (x.sub h.x) && right.showsZero (y.sub h.y)) : Conjunction Γ :=
  ⟨x, y, h.value, fun v given => by
    simp only [Bool.and_eq_true] at ok
    have first := Multiple.shown ok.1 given
    have second := Multiple.shown ok.2 given
    simp only [eval_sub, Int.sub_eq_zero] at first second
    rw [first, second, h.proof v given]⟩

def ones (x : Poly) : Conjunction Γ := ⟨x, constant 0 1, x, fun v _ => by simp⟩

/-- One of the two is zero. -/
def disjoint (x y : Poly) (h : Multiple Γ) (ok : h.showsZero (x.mul y)) : Conjunction Γ :=
  ⟨x, y, nil, fun v given => by
    have := Multiple.shown ok given
    rw [eval_mul, Int.mul_eq_zero] at this
    rcases this with zero | zero <;> simp [zero]⟩

/-- More low bits of `x`, under `bits` more of the mask that all equal `keep`. -/
def append (bits keep : Nat) (low : Poly) (h : Conjunction Γ) (below above : Nonneg Γ)
    (ok : Nat.ble keep 1 && below.shows low && above.shows ((constant (2 ^ bits) 1).sub low)) : Conjunction Γ :=
  ⟨(h.x.scale (2 ^ bits)).add low, (h.y.scale (2 ^ bits)).add ((constant (2 ^ bits) 1).scale keep),
    (h.value.scale (2 ^ bits)).add (low.scale keep), fun v given => by
    simp only [Bool.and_eq_true, Nat.ble_eq] at ok
    have most := Nonneg.shown ok.2 given
    simp only [eval_sub, eval_constant, eval_add, eval_scale, Int.natCast_pow, ← h.proof v given] at most ⊢
    exact bitAnd_append keep (by omega) bits _ _ _ ⟨Nonneg.shown ok.1.2 given, by simp at most; omega⟩⟩

def choice (flag ifOne ifZero : Poly) : Poly := ifZero.add (flag.mul (ifOne.sub ifZero))

def choose (flag : Poly) (ifOne ifZero : Conjunction Γ) (boolean : Multiple Γ)
    (ok : boolean.showsZero (flag.mul (flag.add (constant 0 1)))) : Conjunction Γ :=
  ⟨choice flag ifOne.x ifZero.x, choice flag ifOne.y ifZero.y, choice flag ifOne.value ifZero.value,
    fun v given => by
    have := Multiple.shown ok given
    simp only [eval_mul, eval_add, eval_constant, Int.mul_eq_zero] at this
    have cancel (a b : Int) : b + (a - b) = a := by omega
    obtain h | h : flag.eval v.value = 0 ∨ flag.eval v.value = 1 := by omega
    · simpa [choice, h] using ifZero.proof v given
    · simpa [choice, h, cancel] using ifOne.proof v given⟩

def either (h : Conjunction Γ) : Poly := (h.x.add h.y).sub h.value

def difference (h : Conjunction Γ) : Poly := (h.x.add h.y).sub (h.value.scale 2)

def absorb (h : Conjunction Γ) : Conjunction Γ := ⟨h.x, h.difference, h.x.sub h.value, fun v given => by
  simpa [difference, ← h.proof v given] using bitAnd_bitXor ..⟩

def unique (a b : Conjunction Γ) (ok : a.x.same b.x && a.y.same b.y) : Multiple Γ :=
  ⟨0, a.value.sub b.value, fun v given => by
    simp only [Bool.and_eq_true] at ok
    simp [← a.proof v given, ← b.proof v given, eval_same _ ok.1, eval_same _ ok.2]⟩

def aligned (factor bits : Nat) (h : Conjunction Γ) (ok : h.y.isMultiple (2 ^ bits)) : Multiple Γ :=
  ⟨factor * 2 ^ bits, h.value.scale factor, fun v given => by
    simpa [← h.proof v given] using
      Int.mul_dvd_mul_left factor (dvd_bitAnd bits _ _ (by simpa using dvd_eval v.value ok))⟩

def _root_.Burnish.Nonneg.oneOf (all : List Poly) (index : Nat)
    (proof : ∀ v, Γ v → ∀ p ∈ all, 0 ≤ p.eval v.value) : Nonneg Γ :=
  ⟨all.getD index nil, fun v given => by
    rw [List.getD_eq_getElem?_getD]
    cases found : all[index]? with
    | none => exact Int.le_refl _
    | some p => exact proof v given p (List.mem_of_getElem? found)⟩

def between (index : Nat) (h : Conjunction Γ) (natural : Nonneg Γ) (ok : natural.shows h.x) : Nonneg Γ :=
  .oneOf Γ [h.value, h.x.sub h.value] index fun v given => by
    simpa [← h.proof v given] using bitAnd_between _ (h.y.eval v.value) (Nonneg.shown ok given)

/-- The two polynomials that are not negative if `p` fits in a width, with a sign if `signed` is 1. -/
def fitting (signed bits : Nat) (p : Poly) : Poly × Poly :=
  (p.add (constant (signed * 2 ^ bits) 0), (constant (2 ^ bits) 1).sub p)

def width (index signed bits : Nat) (h : Conjunction Γ) (xLow xHigh yLow yHigh : Nonneg Γ)
    (ok : Nat.ble signed 1 && xLow.shows (fitting signed bits h.x).1 && xHigh.shows (fitting signed bits h.x).2 &&
      yLow.shows (fitting signed bits h.y).1 && yHigh.shows (fitting signed bits h.y).2) : Nonneg Γ :=
  .oneOf Γ ([h.value, h.either, h.difference].flatMap fun p => [(fitting signed bits p).1, (fitting signed bits p).2])
    index fun v given => by
    simp only [Bool.and_eq_true, Nat.ble_eq] at ok
    obtain ⟨⟨⟨⟨sign, a⟩, b⟩, c⟩, d⟩ := ok
    have all := And.intro (Nonneg.shown a given) <| And.intro (Nonneg.shown b given) <|
      And.intro (Nonneg.shown c given) (Nonneg.shown d given)
    simp [fitting, either, difference, ← h.proof v given] at all ⊢
    have := bitAnd_width (-signed) (by omega) bits (h.x.eval v.value) (h.y.eval v.value)
    simp only [Int.neg_mul, bitOr, bitXor] at this
    have := this (by omega) (by omega)
    omega

end Conjunction
end
end Burnish
