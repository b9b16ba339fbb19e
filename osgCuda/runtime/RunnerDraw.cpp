// How a runner's buffers become one of its program's draws.
#include "gl/VertexArrays.h"
#include "program/Draws.h"
#include "runtime/Runner.h"

#include <osg/State>

namespace osgCuda::detail {
namespace {

/// Where OSG puts an attribute, if not into the fixed function's.
std::optional<GLuint> locationOf(gl::VertexArrays::Attribute attribute, osg::State& state)
{
    if (!state.getUseVertexAttributeAliasing())
        return std::nullopt;
    const std::array aliases{&state.getVertexAlias(), &state.getColorAlias(), &state.getNormalAlias(),
                             &state.getTexCoordAliasList().front()};
    return aliases.at(attribute)->_location;
}

} // namespace

void Runner::draw(osg::State& state, const Setup& setup, std::size_t index, gl::GuardedDraw& guard) const
{
    using Draw = Program::Draw;
    if (&setup != _setup.get() || !_canDraw || !_plan || !_connected)
        return;
    const Program& program = _planner.program();
    const Draw& draw = program.draws[index];
    const auto lengthOf = [&](const Resource& buffer) {
        return buffer.buffer()->length ? _buffers.nameOf(program[*buffer.buffer()->length]) : 0;
    };
    const Resource& vertices = program[*draw.buffers[Draw::Vertices]];
    if (vertices.count() == 0)
        return;

    gl::Primitives primitives;
    primitives.mode = std::array<GLenum, 4>{GL_POINTS, GL_LINES, GL_TRIANGLES, GL_TRIANGLES}.at(
        static_cast<std::size_t>(draw.spec.mode));
    primitives.count = primitives.vertices = static_cast<GLuint>(vertices.count());
    primitives.verticesBuffer = lengthOf(vertices);
    if (const std::optional<ResourceId> id = draw.buffers[Draw::Indices]) {
        const Resource& indices = program[*id];
        primitives.count = static_cast<GLuint>(indices.count());
        primitives.countBuffer = lengthOf(indices);
        primitives.indexBuffer = _buffers.nameOf(indices);
        primitives.indexBytes = static_cast<GLuint>(indices.buffer()->type.bytes);
    } else if (!draw.grid.empty()) {
        primitives.columns = static_cast<GLuint>(*program.fixedNumber(draw.grid[0]));
        primitives.count = 6 * (primitives.columns - 1) * static_cast<GLuint>(*program.fixedNumber(draw.grid[1]) - 1);
    }

    state.Color(1, 1, 1, 1);
    state.Normal(0, 0, 1);
    const gl::VertexArrays arrays(static_cast<float>(pointSizeOf(draw, _values->parameters)));
    for (const auto& [role, attribute] : {std::pair(Draw::Vertices, gl::VertexArrays::Position),
                                          {Draw::Colors, gl::VertexArrays::Colour},
                                          {Draw::Normals, gl::VertexArrays::Normal},
                                          {Draw::Texcoords, gl::VertexArrays::TextureCoordinate}})
        if (const std::optional<ResourceId> id = draw.buffers.at(role))
            gl::VertexArrays::set(attribute, locationOf(attribute, state), _buffers.nameOf(program[*id]),
                                  program[*id].buffer()->type);
    guard.draw(primitives);
}

} // namespace osgCuda::detail
