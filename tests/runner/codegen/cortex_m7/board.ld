/* QEMU's mps2-an500, cut down to a small microcontroller: the linker refuses code that does not fit.
 * The test vectors lie apart, since a vehicle does not carry them. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
    VECTORS (r) : ORIGIN = 0x00100000, LENGTH = 3M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 64K
}
SECTIONS {
    .test_vectors : { *_test.o(.rodata*) } > VECTORS
    .text : { KEEP(*(.interrupts)) *(.text*) *(.rodata*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
    .bss : { *(.bss*) . = ALIGN(8); stack_bottom = .; } > RAM
    data_in_flash = LOADADDR(.data);
    flash_used = LOADADDR(.data) + SIZEOF(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
