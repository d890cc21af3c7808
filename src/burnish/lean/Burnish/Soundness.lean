import Burnish.Meaning

/-! A proof may bring in atoms of its own. Any values of a statement's atoms extend to them, so what is
shown with their help holds without them. -/

namespace Burnish
noncomputable section

def monomialValue (ρ : Nat → Int) (m : Nat) : Int :=
  if m = 0 then 1 else (if m % 1048576 = 0 then 1 else ρ (m % 1048576)) * monomialValue ρ (m / 1048576)
decreasing_by omega

@[simp] theorem monomialValue_zero (ρ) : monomialValue ρ 0 = 1 := by rw [monomialValue]; rfl

theorem monomialValue_digits (ρ m) : monomialValue ρ m =
    (if m % 1048576 = 0 then 1 else ρ (m % 1048576)) * monomialValue ρ (m / 1048576) := by
  rw [monomialValue]; split <;> simp [*]

theorem monomialValue_atom (ρ) {n} (h : 0 < n ∧ n < 1048576) : monomialValue ρ n = ρ n := by
  rw [monomialValue_digits, Nat.mod_eq_of_lt h.2, Nat.div_eq_of_lt h.2, if_neg (by omega)]; simp

theorem monomialValue_merge (ρ fuel a b) (enough : a + b ≤ fuel) :
    monomialValue ρ (mergeDigits fuel a b) = monomialValue ρ a * monomialValue ρ b := by
  have append (m n) : monomialValue ρ (m * 1048576 + n % 1048576) =
      (if n % 1048576 = 0 then 1 else ρ (n % 1048576)) * monomialValue ρ m := by
    rw [monomialValue_digits, show (m * 1048576 + n % 1048576) % 1048576 = n % 1048576 by omega,
      show (m * 1048576 + n % 1048576) / 1048576 = m by omega]
  induction fuel generalizing a b with
  | zero =>
    obtain ⟨rfl, rfl⟩ : a = 0 ∧ b = 0 := by omega
    change monomialValue ρ 0 = _; simp
  | succ fuel ih =>
    have : mergeDigits (fuel + 1) a b = if a = 0 then b else if b = 0 then a
        else if a % 1048576 ≤ b % 1048576 then mergeDigits fuel (a / 1048576) b * 1048576 + a % 1048576
        else mergeDigits fuel a (b / 1048576) * 1048576 + b % 1048576 := by
      simp only [mergeDigits, choice_eq, Nat.beq_eq, Nat.ble_eq]; rfl
    rw [this]; repeat' split
    · simp [‹a = 0›]
    · simp [‹b = 0›]
    · rw [append, ih _ _ (by omega), monomialValue_digits ρ a, Int.mul_assoc]
    · rw [append, ih _ _ (by omega), monomialValue_digits ρ b, Int.mul_left_comm]

def Valuation.ofAtoms (ρ : Nat → Int) : Valuation :=
  ⟨monomialValue ρ, monomialValue_zero ρ, fun a b => monomialValue_merge ρ _ a b (Nat.le_refl _)⟩

def digitsBelow (limit fuel : Nat) : Nat → Bool :=
  Nat.rec (fun m => Nat.beq m 0) (fun _ below m =>
    Bool.rec (Bool.rec (below (Nat.div m 1048576)) false (Nat.ble limit (Nat.mod m 1048576))) true (Nat.beq m 0)) fuel

theorem monomialValue_congr {ρ σ : Nat → Int} {limit} (agree : ∀ n < limit, ρ n = σ n) {fuel m}
    (h : digitsBelow limit fuel m) : monomialValue ρ m = monomialValue σ m := by
  induction fuel generalizing m with
  | zero => simp [Nat.eq_of_beq_eq_true h]
  | succ fuel ih =>
    change (Bool.rec (Bool.rec (digitsBelow limit fuel (m / 1048576)) false (limit.ble (m % 1048576))) true (m.beq 0) : Bool) = true at h
    simp only [choice_eq, Nat.beq_eq, Nat.ble_eq] at h
    split at h
    · simp [‹m = 0›]
    split at h
    · contradiction
    rw [monomialValue_digits ρ, monomialValue_digits σ, ih h, agree _ (by omega)]

/-- The atoms from `count` on are the proof's, and `fresh` gives each in terms of older ones. -/
def extend (σ : Nat → Int) (count : Nat) (fresh : Nat → Operation) (n : Nat) : Int :=
  if n < count then σ n
  else (fresh (n - count)).eval (monomialValue fun older => if older < n then extend σ count fresh older else 0)

def mayDefine (n : Nat) (operation : Operation) : Bool :=
  Nat.ble 1 n && Nat.ble n 1048575 && operation.all fun m => digitsBelow n m m

structure Setting where
  assumed : Condition
  count : Nat
  fresh : Table Operation

def Setting.definition (s : Setting) (index : Nat) : Operation := s.fresh.get _ index

def Setting.context (s : Setting) : Context := fun v => s.assumed.holds v.value ∧
  ∀ index, mayDefine (s.count + index) (s.definition index) →
    v.value (s.count + index) = (s.definition index).eval v.value

def Setting.given (s : Setting) (index : Nat) : Given s.context :=
  ⟨s.assumed.part index, fun _ h => Condition.holds_part h.1 index⟩

def Setting.defined (s : Setting) (index : Nat) (ok : mayDefine (Nat.add s.count index) (s.definition index)) :
    Given s.context :=
  ⟨.defines (Nat.add s.count index) (s.definition index), fun _ h => h.2 index ok⟩

def Given.weaken (Γ : Context) (p : Poly) (g : Given Γ) : Given (Γ.assuming p) :=
  ⟨g.condition, fun v given => g.proof v given.1⟩

theorem Setting.sound (s : Setting) (goal : Condition) (evidence : Evidence s.context)
    (ok : evidence.shows goal && Nat.ble s.count 1048576 &&
      (s.assumed.both goal).all fun n => Bool.rec (Nat.ble 1 n) false (Nat.ble s.count n))
    (σ : Nat → Int) (assumed : s.assumed.holds σ) : goal.holds σ := by
  simp only [Bool.and_eq_true, Nat.ble_eq] at ok
  have ⟨old, oldGoal⟩ := Bool.and_eq_true_iff.mp ok.2
  let ρ := extend σ s.count s.definition
  have agree (n) (h : (Bool.rec (Nat.ble 1 n) false (Nat.ble s.count n) : Bool)) : monomialValue ρ n = σ n := by
    simp [choice_eq] at h
    rw [monomialValue_atom ρ (by omega)]
    simp only [ρ]; rw [extend, if_pos (by omega)]
  refine (Condition.holds_congr agree oldGoal).mp (Evidence.shown ok.1.1 (v := .ofAtoms ρ) ⟨?_, ?_⟩)
  · exact (Condition.holds_congr agree old).mpr assumed
  · intro index may
    simp only [mayDefine, Bool.and_eq_true, Nat.ble_eq] at may
    change monomialValue ρ _ = Operation.eval (monomialValue ρ) _
    rw [monomialValue_atom ρ (by omega)]
    simp only [ρ]; rw [extend, if_neg (by omega), Nat.add_sub_cancel_left]
    exact Operation.eval_congr (fun m h => monomialValue_congr (fun n older => if_pos older) h) may.2

end
end Burnish
