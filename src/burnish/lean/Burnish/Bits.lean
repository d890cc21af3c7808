import Burnish.Words

/-! What the rules need to know about `bitAnd`. -/

namespace Burnish

@[simp] theorem zero_bitAnd (y) : bitAnd 0 y = 0 := by rw [bitAnd]; simp

@[simp] theorem ones_bitAnd (y) : bitAnd (-1) y = y := by rw [bitAnd]; simp

theorem bitAnd_halves (x y) :
    bitAnd x y = 2 * bitAnd (x / 2) (y / 2) + if x % 2 = 1 ∧ y % 2 = 1 then 1 else 0 := by
  by_cases zero : x = 0
  · simp [zero]
  by_cases ones : x = -1
  · simp [ones]; omega
  rw [bitAnd, if_neg zero, if_neg ones]
  rcases Int.emod_two_eq x with h | h <;> rcases Int.emod_two_eq y with k | k <;> simp [h, k]

theorem by_halving {P : Int → Prop} (zero : P 0) (ones : P (-1)) (step : ∀ x, P (x / 2) → P x) (x) : P x :=
  if h : x = 0 then h ▸ zero else if k : x = -1 then k ▸ ones else step x (by_halving zero ones step (x / 2))
termination_by x.natAbs
decreasing_by omega

@[simp] theorem bitAnd_zero (x) : bitAnd x 0 = 0 := by
  induction x using by_halving with
  | step x ih => rw [bitAnd_halves]; simp [ih]
  | _ => simp

@[simp] theorem bitAnd_ones (x) : bitAnd x (-1) = x := by
  induction x using by_halving with
  | step x ih => rw [bitAnd_halves]; simp [ih]; omega
  | _ => simp

theorem bitAnd_comm (x y) : bitAnd x y = bitAnd y x := by
  induction x using by_halving generalizing y with
  | step x ih => rw [bitAnd_halves, bitAnd_halves y, ih]; simp only [and_comm]
  | _ => simp

theorem bitAnd_between (x y) (h : 0 ≤ x) : 0 ≤ bitAnd x y ∧ bitAnd x y ≤ x := by
  induction x using by_halving generalizing y with
  | step x ih => have := ih (y / 2) (by omega); rw [bitAnd_halves]; omega
  | zero => simp
  | ones => omega

theorem bitAnd_bitXor (x y) : bitAnd x (x + y - 2 * bitAnd x y) = x - bitAnd x y := by
  induction x using by_halving generalizing y with
  | step x ih =>
    have halves := bitAnd_halves x y
    have : (x + y - 2 * bitAnd x y) / 2 = x / 2 + y / 2 - 2 * bitAnd (x / 2) (y / 2) := by omega
    rw [bitAnd_halves, this, ih]; omega
  | zero => simp
  | ones => simp; omega

/-- Bitwise operations keep a width, whether signed (`sign` is -1) or not (0). -/
theorem bitAnd_width (sign : Int) (known : sign = 0 ∨ sign = -1) (k : Nat) (x y : Int)
    (hx : sign * 2 ^ k ≤ x ∧ x < 2 ^ k) (hy : sign * 2 ^ k ≤ y ∧ y < 2 ^ k) :
    (sign * 2 ^ k ≤ bitAnd x y ∧ bitAnd x y < 2 ^ k) ∧ (sign * 2 ^ k ≤ bitOr x y ∧ bitOr x y < 2 ^ k) ∧
      sign * 2 ^ k ≤ bitXor x y ∧ bitXor x y < 2 ^ k := by
  unfold bitOr bitXor
  induction k generalizing x y with
  | zero =>
    obtain rfl | rfl : x = 0 ∨ x = -1 := by omega
    all_goals simp only [zero_bitAnd, ones_bitAnd]; omega
  | succ k ih =>
    rw [Int.pow_succ, ← Int.mul_assoc] at *
    have := ih (x / 2) (y / 2) (by omega) (by omega)
    rw [bitAnd_halves]
    refine ⟨⟨?_, ?_⟩, ⟨?_, ?_⟩, ?_, ?_⟩ <;> omega

/-- Low bits that a mask drops (`keep` is 0) or keeps (1). -/
theorem bitAnd_append (keep : Int) (known : keep = 0 ∨ keep = 1) (k : Nat) (x y low : Int)
    (h : 0 ≤ low ∧ low < 2 ^ k) :
    bitAnd (2 ^ k * x + low) (2 ^ k * y + keep * (2 ^ k - 1)) = 2 ^ k * bitAnd x y + keep * low := by
  induction k generalizing low with
  | zero => obtain rfl : low = 0 := by omega
            simp
  | succ k ih =>
    rw [Int.pow_succ'] at *
    simp only [Int.mul_assoc]
    have first : (2 * (2 ^ k * x) + low) / 2 = 2 ^ k * x + low / 2 := by omega
    have second : (2 * (2 ^ k * y) + keep * (2 * 2 ^ k - 1)) / 2 = 2 ^ k * y + keep * (2 ^ k - 1) := by
      rcases known with rfl | rfl <;> omega
    rw [bitAnd_halves, first, second, ih _ (by omega)]
    rcases known with rfl | rfl <;> omega

theorem dvd_bitAnd (k : Nat) (x y : Int) (h : 2 ^ k ∣ y) : 2 ^ k ∣ bitAnd x y := by
  obtain ⟨z, rfl⟩ := h
  have positive : (0 : Int) < 2 ^ k := Int.pow_pos (by decide)
  have := bitAnd_append 0 (.inl rfl) k (x / 2 ^ k) z (x % 2 ^ k)
    ⟨Int.emod_nonneg _ (by omega), Int.emod_lt_of_pos _ positive⟩
  simp only [Int.mul_ediv_add_emod, Int.zero_mul, Int.add_zero] at this
  exact ⟨_, this⟩

end Burnish
