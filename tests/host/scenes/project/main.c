#include <stdio.h>
#include <stdlib.h>

#include "project.h"

int main(void) {
    int* class = malloc(sizeof(int)); /* C, and not C++ */
    *class = START;
    printf("%d ", first_value(*class));
    printf("%d\n", second_value(*class));
    return 0;
}
