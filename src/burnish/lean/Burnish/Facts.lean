import Burnish.Polynomial

/-! The two kinds of fact about polynomials, and the rules for them. A fact carries its proof, so a rule
is a function, and a replay is a sequence of definitions that the kernel accepts or does not. -/

namespace Burnish
noncomputable section
open Poly

/-- What is assumed of the atoms. -/
def Context := Valuation → Prop

def Context.assuming (Γ : Context) (p : Poly) : Context := fun v => Γ v ∧ 0 ≤ p.eval v.value

structure Nonneg (Γ : Context) where
  poly : Poly
  proof : ∀ v, Γ v → 0 ≤ poly.eval v.value

/-- With a modulus of 0, the polynomial is zero. -/
structure Multiple (Γ : Context) where
  modulus : Nat
  poly : Poly
  proof : ∀ v, Γ v → (modulus : Int) ∣ poly.eval v.value

/-- Stands for any check: the kernel has to reduce the check to `true` to accept it. -/
theorem computed : true = true := rfl

variable (Γ : Context)

namespace Multiple

theorem eq_zero {Γ} (h : Multiple Γ) (exact : Nat.beq h.modulus 0) {v} (given : Γ v) : h.poly.eval v.value = 0 := by
  simpa [Nat.eq_of_beq_eq_true exact] using h.proof v given

def zero : Multiple Γ := ⟨0, nil, fun _ _ => Int.dvd_zero _⟩

def add (a b : Multiple Γ) : Multiple Γ := ⟨Nat.gcd a.modulus b.modulus, a.poly.add b.poly, fun v given => by
  rw [eval_add]
  exact Int.dvd_add (Int.dvd_trans (Int.ofNat_dvd.mpr (Nat.gcd_dvd_left ..)) (a.proof v given))
    (Int.dvd_trans (Int.ofNat_dvd.mpr (Nat.gcd_dvd_right ..)) (b.proof v given))⟩

def scale (k : Nat) (h : Multiple Γ) : Multiple Γ := ⟨h.modulus, h.poly.scale k, fun v given => by
  rw [eval_scale]; exact Int.dvd_trans (h.proof v given) (Int.dvd_mul_left ..)⟩

def scaleNegated (k : Nat) (h : Multiple Γ) : Multiple Γ := ⟨h.modulus, h.poly.scaleNegated k, fun v given => by
  rw [eval_scaleNegated, Int.dvd_neg]; exact Int.dvd_trans (h.proof v given) (Int.dvd_mul_left ..)⟩

def times (p : Poly) (h : Multiple Γ) : Multiple Γ := ⟨h.modulus, p.mul h.poly, fun v given => by
  rw [eval_mul]; exact Int.dvd_trans (h.proof v given) (Int.dvd_mul_left ..)⟩

def check (modulus : Nat) (p : Poly) (h : Multiple Γ)
    (ok : Nat.beq (Nat.mod h.modulus modulus) 0 && (p.sub h.poly).isMultiple modulus) : Multiple Γ :=
  ⟨modulus, p, fun v given => by
    simp only [Bool.and_eq_true, Nat.beq_eq] at ok
    have known := Int.dvd_trans (Int.ofNat_dvd.mpr (Nat.dvd_of_mod_eq_zero ok.1)) (h.proof v given)
    simpa using Int.dvd_add (dvd_eval v.value ok.2) known⟩

/-- Any polynomial is a multiple of 1. -/
def whole (p : Poly) : Multiple Γ := ⟨1, p, fun _ _ => Int.one_dvd _⟩

/-- A multiple that is smaller than its modulus is zero. -/
def squeeze (h : Multiple Γ) (low high : Nonneg Γ)
    (ok : (h.poly.add (constant h.modulus 1)).atLeast low.poly &&
      (constant h.modulus 1).atLeast (h.poly.add high.poly)) : Multiple Γ :=
  ⟨0, h.poly, fun v given => by
    simp only [Bool.and_eq_true] at ok
    have below := Int.le_trans (low.proof v given) (eval_atLeast v ok.1)
    have above := eval_atLeast v ok.2
    have := high.proof v given
    simp only [eval_add, eval_constant] at below above
    simp [Int.eq_zero_of_dvd_of_natAbs_lt_natAbs (h.proof v given) (by omega)]⟩

def weaken (p : Poly) (h : Multiple Γ) : Multiple (Γ.assuming p) := ⟨h.modulus, h.poly, fun v given => h.proof v given.1⟩

end Multiple

namespace Nonneg

def zero : Nonneg Γ := ⟨nil, fun _ _ => Int.le_refl _⟩

def add (a b : Nonneg Γ) : Nonneg Γ := ⟨a.poly.add b.poly, fun v given => by
  rw [eval_add]; exact Int.add_nonneg (a.proof v given) (b.proof v given)⟩

def scale (k : Nat) (h : Nonneg Γ) : Nonneg Γ := ⟨h.poly.scale k, fun v given => by
  rw [eval_scale]; exact Int.mul_nonneg (Int.natCast_nonneg k) (h.proof v given)⟩

def mul (a b : Nonneg Γ) : Nonneg Γ := ⟨a.poly.mul b.poly, fun v given => by
  rw [eval_mul]; exact Int.mul_nonneg (a.proof v given) (b.proof v given)⟩

def ofZero (h : Multiple Γ) : Nonneg Γ := ⟨Bool.rec nil h.poly (Nat.beq h.modulus 0), fun v given => by
  rw [choice_eq]; split
  · exact Int.le_of_eq (h.eq_zero ‹_› given).symm
  · exact Int.le_refl _⟩

/-- A whole number that exceeds -1 is not negative. At scale 0, the context is impossible. -/
def check (p : Poly) (scale : Nat) (h : Nonneg Γ)
    (ok : (((p.scale scale).add (constant scale 1)).atLeast h.poly)) : Nonneg Γ :=
  ⟨p, fun v given => Int.not_lt.mp fun negative => by
    have known := Int.le_trans (h.proof v given) (eval_atLeast v ok)
    have := Int.mul_le_mul_of_nonneg_left (show p.eval v.value ≤ -1 by omega) (Int.natCast_nonneg scale)
    simp only [eval_add, eval_scale, eval_constant] at known
    omega⟩

/-- The same at scale 1, with less to compute. -/
def restate (p : Poly) (h : Nonneg Γ) (ok : p.atLeast h.poly) : Nonneg Γ :=
  ⟨p, fun v given => Int.le_trans (h.proof v given) (eval_atLeast v ok)⟩

def assumed (p : Poly) : Nonneg (Γ.assuming p) := ⟨p, fun _ given => given.2⟩

def weaken (p : Poly) (h : Nonneg Γ) : Nonneg (Γ.assuming p) := ⟨h.poly, fun v given => h.proof v given.1⟩

def cases (p q : Poly) (first : Nonneg (Γ.assuming p)) (second : Nonneg (Γ.assuming q))
    (ok : (p.add q).atLeast (constant 0 1) && first.poly.atLeast second.poly) : Nonneg Γ :=
  ⟨first.poly, fun v given => by
    simp only [Bool.and_eq_true] at ok
    have covers := eval_atLeast v ok.1
    simp only [eval_add, eval_constant] at covers
    by_cases h : 0 ≤ p.eval v.value
    · exact first.proof v ⟨given, h⟩
    · exact Int.le_trans (second.proof v ⟨given, by omega⟩) (eval_atLeast v ok.2)⟩

end Nonneg
end
end Burnish
