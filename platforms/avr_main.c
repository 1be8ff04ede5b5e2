/* Runs an export's self-test on an AVR, and reports on the serial port. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <stdlib.h>

#define UNTOUCHED 0xA5

int self_test(void);
extern volatile unsigned char __heap_start[];

/* Read with 16-bit addresses, as Arduino reads its tables of pins. The weights must leave room. */
static const char heading[] PROGMEM = "status, stack:";

static void send(char letter)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = letter;
}

static void send_number(int number)
{
    char digits[8];
    send(' ');
    for (const char *digit = itoa(number, digits, 10); *digit; digit++)
        send(*digit);
}

#undef main /* which names the export's own self_test */
int main(void)
{
    int (*volatile apart)(void) = self_test; /* so that its frame is not joined to this one */
    volatile unsigned char *byte;
    for (byte = __heap_start; (unsigned)byte < SP; byte++)
        *byte = UNTOUCHED;
    const int status = apart();
    for (byte = __heap_start; *byte == UNTOUCHED; byte++)
        continue;

    UCSR0B = _BV(TXEN0);
    for (unsigned i = 0; i < sizeof heading - 1; i++)
        send(pgm_read_byte(heading + i));
    send_number(status);
    send_number(RAMEND - (unsigned)byte);
    send('\n');
    cli();
    sleep_mode(); /* which ends the simulation */
}
