/* Runs the three exported tests on a bare Cortex-M7, and prints their differences, then the flash and the RAM in use.
 * Each number is the hexadecimal bits of a double. */

#include <stdint.h>
#include <string.h>

enum { WRITE_TEXT = 0x04, EXIT = 0x18, FINISHED = 0x20026, CRASHED = 0x20023, UNTOUCHED = 0xA5 };

extern unsigned char data_start[], data_end[], data_in_flash[], flash_used[], stack_bottom[], stack_top[];
double estimate_test(void), pilot_test(void), allocator_test(void);
void start(void);

static void semihost(uintptr_t request, uintptr_t argument)
{
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xAB" : : "r"(request), "r"(argument) : "r0", "r1", "memory");
}

static void print(double number)
{
    char text[18] = {[16] = '\n'};
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    for (int i = 0; i < 16; i++) text[i] = "0123456789abcdef"[bits >> (60 - 4 * i) & 15];
    semihost(WRITE_TEXT, (uintptr_t)text);
}

__attribute__((noinline)) static void run_tests(void)
{
    memset(stack_bottom, UNTOUCHED, (size_t)(stack_top - stack_bottom) - 512);
    print(estimate_test());
    print(pilot_test());
    print(allocator_test());
    const unsigned char *deepest = stack_bottom;
    while (*deepest == UNTOUCHED) deepest++;
    print((uintptr_t)flash_used);
    print((stack_bottom - data_start) + (stack_top - deepest));
}

void start(void)
{
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* CPACR: switch the floating-point unit on */
    __asm__ volatile("dsb\n isb");
    memcpy(data_start, data_in_flash, (size_t)(data_end - data_start));
    memset(data_end, 0, (size_t)(stack_bottom - data_end));
    run_tests();
    semihost(EXIT, FINISHED);
}

static void crash(void)
{
    semihost(EXIT, CRASHED);
}

__attribute__((section(".interrupts"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} interrupts = {stack_top, {start, crash, crash}};
