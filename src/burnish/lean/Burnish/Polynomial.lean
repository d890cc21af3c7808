/-! Polynomials, made for the kernel to compute with: it has fast natural numbers but no fast integers,
and it reduces a bare recursor several times faster than a compiled `match`. -/

namespace Burnish
noncomputable section

/-- A monomial is a number whose digits in base 2^20 are its atoms. -/
def mergeDigits (fuel : Nat) : Nat → Nat → Nat :=
  Nat.rec (fun _ _ => 0) (fun _ merge a b =>
    Bool.rec (Bool.rec (Bool.rec
      (Nat.add (Nat.mul (merge a (Nat.div b 1048576)) 1048576) (Nat.mod b 1048576))
      (Nat.add (Nat.mul (merge (Nat.div a 1048576) b) 1048576) (Nat.mod a 1048576))
      (Nat.ble (Nat.mod a 1048576) (Nat.mod b 1048576))) a (Nat.beq b 0)) b (Nat.beq a 0)) fuel

def monomialProduct (a b : Nat) : Nat := mergeDigits (Nat.add a b) a b

/-- The values of all monomials. -/
structure Valuation where
  value : Nat → Int
  one : value 0 = 1
  product : ∀ a b, value (monomialProduct a b) = value a * value b

/-- A coefficient is `plus - minus`. Monomials should ascend, but only completeness needs that. -/
inductive Poly where
  | nil
  | cons (monomial plus minus : Nat) (rest : Poly)

theorem choice_eq {α : Type} (no yes : α) (test : Bool) :
    (Bool.rec no yes test : α) = if test then yes else no := by cases test <;> rfl

namespace Poly

def eval (μ : Nat → Int) : Poly → Int
  | nil => 0
  | cons m plus minus rest => ((plus : Int) - minus) * μ m + rest.eval μ

def atom (m : Nat) : Poly := cons m 1 0 nil

def constant (plus minus : Nat) : Poly := cons 0 plus minus nil

def ofInt (z : Int) : Poly := Int.rec (fun n => constant n 0) (fun n => constant 0 (Nat.add n 1)) z

def add (p : Poly) : Poly → Poly :=
  p.rec (fun q => q) fun m a b rest addRest q =>
    q.rec (cons m a b rest) fun n c d others addOthers =>
      Bool.rec
        (Bool.rec (cons n c d addOthers) (cons m a b (addRest (cons n c d others))) (Nat.ble m n))
        (Bool.rec (cons m (Nat.add a c) (Nat.add b d) (addRest others)) (addRest others)
          (Nat.beq (Nat.add a c) (Nat.add b d)))
        (Nat.beq m n)

def scale (k : Nat) (p : Poly) : Poly := p.rec nil fun m a b _ rest => cons m (Nat.mul k a) (Nat.mul k b) rest

def scaleNegated (k : Nat) (p : Poly) : Poly :=
  p.rec nil fun m a b _ rest => cons m (Nat.mul k b) (Nat.mul k a) rest

def neg (p : Poly) : Poly := p.rec nil fun m a b _ rest => cons m b a rest

def sub (p q : Poly) : Poly := p.add q.neg

def shift (m a b : Nat) (p : Poly) : Poly :=
  p.rec nil fun n c d _ rest =>
    cons (monomialProduct m n) (Nat.add (Nat.mul a c) (Nat.mul b d)) (Nat.add (Nat.mul a d) (Nat.mul b c)) rest

def mul (p q : Poly) : Poly := p.rec nil fun m a b _ rest => rest.add (shift m a b q)

def all (test : Nat → Nat → Nat → Bool) (p : Poly) : Bool :=
  p.rec true fun m a b _ rest => Bool.rec false rest (test m a b)

def isMultiple (modulus : Nat) : Poly → Bool := all fun _ a b => Nat.beq (Nat.mod a modulus) (Nat.mod b modulus)

def isNatural : Poly → Bool := all fun m a b => Bool.rec (Nat.beq a b) (Nat.ble b a) (Nat.beq m 0)

def same (p q : Poly) : Bool := (p.sub q).isMultiple 0

def atLeast (p q : Poly) : Bool := (p.sub q).isNatural

variable (μ : Nat → Int) (v : Valuation)

@[simp] theorem eval_nil : nil.eval μ = 0 := rfl

@[simp] theorem eval_atom (m) : (atom m).eval μ = μ m := by simp [atom, eval]

@[simp] theorem eval_constant (a b) : (constant a b).eval v.value = a - b := by simp [constant, eval, v.one]

@[simp] theorem eval_ofInt (z) : (ofInt z).eval v.value = z := by
  cases z <;> simp [ofInt] <;> omega

theorem add_cons (m a b rest n c d others) : (cons m a b rest).add (cons n c d others) =
    Bool.rec (Bool.rec (cons n c d ((cons m a b rest).add others)) (cons m a b (rest.add (cons n c d others))) (m.ble n))
      (Bool.rec (cons m (a + c) (b + d) (rest.add others)) (rest.add others) ((a + c).beq (b + d))) (m.beq n) := rfl

@[simp] theorem eval_add (p q : Poly) : (p.add q).eval μ = p.eval μ + q.eval μ := by
  induction p generalizing q with
  | nil => exact (Int.zero_add _).symm
  | cons m a b rest outer =>
    induction q with
    | nil => exact (Int.add_zero _).symm
    | cons n c d others inner =>
      simp only [add_cons, choice_eq, Nat.beq_eq]
      split <;> split <;> simp only [eval, outer, inner] <;> clear outer inner
      · have : (a : Int) - b = -(c - d) := by omega
        simp only [this, ‹m = n›, Int.neg_mul]; omega
      all_goals grind

@[simp] theorem eval_scale (k) (p : Poly) : (p.scale k).eval μ = k * p.eval μ := by
  induction p with
  | nil => simp [scale]
  | cons m a b rest ih => change eval μ (cons m (k * a) (k * b) (rest.scale k)) = _; simp only [eval, ih]; grind

@[simp] theorem eval_scaleNegated (k) (p : Poly) : (p.scaleNegated k).eval μ = -(k * p.eval μ) := by
  induction p with
  | nil => simp [scaleNegated]
  | cons m a b rest ih =>
    change eval μ (cons m (k * b) (k * a) (rest.scaleNegated k)) = _; simp only [eval, ih]; grind

@[simp] theorem eval_neg (p : Poly) : p.neg.eval μ = -p.eval μ := by
  induction p with
  | nil => rfl
  | cons m a b rest ih => change eval μ (cons m b a rest.neg) = _; simp only [eval, ih]; grind

@[simp] theorem eval_sub (p q : Poly) : (p.sub q).eval μ = p.eval μ - q.eval μ := by
  simp [sub, Int.sub_eq_add_neg]

theorem eval_shift (m a b) (p : Poly) :
    (p.shift m a b).eval v.value = ((a : Int) - b) * v.value m * p.eval v.value := by
  induction p with
  | nil => simp [shift]
  | cons n c d rest ih =>
    change eval _ (cons (monomialProduct m n) (a * c + b * d) (a * d + b * c) (rest.shift m a b)) = _
    simp only [eval, ih, v.product]; grind

@[simp] theorem eval_mul (p q : Poly) : (p.mul q).eval v.value = p.eval v.value * q.eval v.value := by
  induction p with
  | nil => simp [mul]
  | cons m a b rest ih =>
    change eval _ ((rest.mul q).add (shift m a b q)) = _; simp only [eval, eval_add, ih, eval_shift]; grind

theorem all_cons {test m a b rest} (h : all test (cons m a b rest)) : test m a b ∧ all test rest := by
  change (Bool.rec false (all test rest) (test m a b) : Bool) = true at h
  simpa [choice_eq] using h

theorem dvd_eval {modulus} {p : Poly} (h : p.isMultiple modulus) : (modulus : Int) ∣ p.eval μ := by
  induction p with
  | nil => exact Int.dvd_zero _
  | cons m a b rest ih =>
    have ⟨first, others⟩ := all_cons h
    have equal : a % modulus = b % modulus := Nat.eq_of_beq_eq_true first
    have : (a : Int) % modulus = b % modulus := by exact_mod_cast equal
    have := Int.dvd_of_emod_eq_zero (Int.emod_eq_emod_iff_emod_sub_eq_zero.mp this)
    exact Int.dvd_add (Int.dvd_trans this (Int.dvd_mul_right _ _)) (ih others)

theorem eval_natural {p : Poly} (h : p.isNatural) : 0 ≤ p.eval v.value := by
  induction p with
  | nil => exact Int.le_refl _
  | cons m a b rest ih =>
    have ⟨first, others⟩ := all_cons h
    have := ih others
    simp only [choice_eq, Nat.beq_eq] at first
    split at first <;> simp_all [eval, v.one] <;> omega

theorem eval_same {p q : Poly} (h : p.same q) : p.eval μ = q.eval μ := by
  have := dvd_eval μ h
  simp at this; omega

theorem eval_atLeast {p q : Poly} (h : p.atLeast q) : q.eval v.value ≤ p.eval v.value := by
  have := eval_natural v h
  simp at this; omega

end Poly
end
end Burnish
