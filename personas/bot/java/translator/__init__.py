"""Translates kernels to Java that computes the same bits. It knows the language of kernels, and nothing of brains.

values       types, and an expression's Java text
operations   operators and library functions, typed by numba's own rules
expressions  a kernel's expressions
statements   a kernel's statements, and the types of its variables
layout       statements as indented lines, with each variable declared where it is needed
program      the methods, constants and records that a kernel uses
source       those that are reached, as one class
"""
