"""Translates kernels to Java that computes the same bits. It knows the language of kernels, and nothing of brains.

values       types, and an expression's Java text
operations   operators and library functions, typed by numba's own rules
members      the constants, records and fields that kernels use
expressions  a kernel's expressions
statements   a kernel's statements, and the types of its variables
layout       statements as indented lines, with each variable declared where it is needed
program      kernels as methods, translated as they are called
source       those that are reached, as one class
"""
