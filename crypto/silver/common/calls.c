/* The statuses, and what no family's proof calls in every way. */
#include "common/any.h"

int main(void) {
    ANY(uint8_t, bytes, 32);
    burnish_declassify_bytes(bytes, sizeof bytes);
    burnish_clamped(any_len(), any_len());
    burnish_mask_if_less(any_word(), any_word());
    return *burnish_status_message(any_word()) + *burnish_status_name(any_word());
}
