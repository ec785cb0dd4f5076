// The heatmaps that several views share: a buffer as its slices, and the output under the launch.
#pragma once

#include "viz/subject.hpp"

namespace gridlens::viz {

/// A vector's mosaic in the subject's rows, if it is longer than one of them.
Mosaic folded(const Subject& subject, Mosaic vector);

/// All slices of a tensor side by side, in line with those of the tensors that have the same ones.
/// `mosaic` has the slices and their tile; `size_of(buffer)` is the size of any buffer's tile.
Mosaic lined_up(const Subject& subject, std::size_t buffer, const Mosaic& mosaic,
                const std::function<Cell(std::size_t)>& size_of);

/// "3 × 10 × 14", to follow the name of a buffer's layer, or of its one slice.
std::string shape_words(const Layer& layer, const Subject& subject);

/// A buffer as the matrices that it stands for, with its values and tips but no shades yet.
/// `canvas` is what the scene shows of each slice of the output, if that is more than its cells.
Layer matrix_layer(const SharedSubject& subject, std::size_t buffer, const Box& canvas = {});

std::string launch_layer_name(const Subject& subject);

/// The output under the launch's blocks, with tips for cells and threads but no shades yet.
Layer launch_layer(const SharedSubject& subject);

/// A scene of these layers. Vectors, and slices side by side, may leave the places of a product.
Scene scene_of(std::string title, std::vector<Layer> layers);

/// A scene of `main` in which the other buffers stand around it, shaded where they were touched.
Scene scene_around(const SharedSubject& subject, std::string title, Layer main);

/// Adds the shades of those other buffers to the legend.
void explain_surroundings(Scene& scene, const Subject& subject);

} // namespace gridlens::viz
