#pragma once

constexpr int kTileElements = 120 * 128;
constexpr int kRepeats = 20'000;

enum class Operation { Add, Scale, Root, Max, Convert };

void launch_repeat(Operation operation);
