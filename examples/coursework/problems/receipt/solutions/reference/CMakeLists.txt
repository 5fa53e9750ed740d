cmake_minimum_required(VERSION 3.10)
project(receipt CXX)
add_executable(receipt receipt.cpp)
