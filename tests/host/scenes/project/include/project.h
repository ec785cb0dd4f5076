#pragma once

#ifdef __cplusplus
extern "C" {
#endif
int first_value(int value);
int second_value(int value);
#ifdef __cplusplus
}
#endif
