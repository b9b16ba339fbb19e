#include "files/DeclarationReader.h"

#include "files/CameraReader.h"
#include "files/DataFiles.h"
#include "model/Format.h"
#include "model/ImageKinds.h"
#include "model/Provenance.h"

namespace osgCuda::detail {
namespace {

osg::Vec4d colourOf(const Field& field)
{
    const std::vector<double> v = field.numbers();
    if (v.empty() || v.size() > 4)
        refuse(field.origin(), "'{}' must be 1 to 4 numbers", field.key());
    if (v.size() == 1)
        return {v[0], v[0], v[0], v[0]};
    return {v[0], v[1], v.size() > 2 ? v[2] : 0, v.size() > 3 ? v[3] : 1};
}

CameraInfo readMatrices(const Field& table, const osg::Image* image)
{
    table.allowKeys({"view", "projection", "zero_to_one"});
    const auto matrix = [&](const char* key) {
        if (image == nullptr || !table.find(key) || table.find(key)->items().size() != 16)
            refuse(table.origin(), "'camera' goes with a file, and has a view and a projection of 16 numbers each");
        return osg::Matrixd(table.find(key)->numbers().data());
    };
    const osg::Matrixd view = matrix("view");
    return {image->s(),
            image->t(),
            view,
            matrix("projection"),
            table.find("zero_to_one") && table.find("zero_to_one")->boolean(),
            {}};
}

} // namespace

void checkRange(const std::string& name, const Pipeline::Parameter& parameter, const Origin& origin)
{
    for (std::size_t i = 0; i < parameter.value.size(); ++i)
        if (const double number = parameter.value[i]; number < parameter.min || number > parameter.max)
            refuse(origin, "'{}' is {}, outside its range of {} to {}", name, number, parameter.min, parameter.max);
}

Pipeline::Parameter readParameter(const Field& field)
{
    Pipeline::Parameter parameter;
    parameter.origin = field.origin();
    if (field.isTable())
        field.allowKeys({"value", "min", "max"});
    const std::optional<Field> value = field.isTable() ? field.find("value") : field;
    if (!value)
        refuse(field.origin(), "the parameter '{}' has no value", field.key());
    if (const auto min = field.find("min"))
        parameter.min = min->number();
    if (const auto max = field.find("max"))
        parameter.max = max->number();

    const std::vector<double> numbers =
        value->isBoolean() ? std::vector<double>{value->boolean() ? 1.0 : 0.0} : value->numbers();
    parameter.value = at(field, [&] { return Value(numbers); });
    checkRange(field.key(), parameter, value->origin());
    return parameter;
}

void readScene(const Field& table, Pipeline::Scene& scene, const Places& places)
{
    scene.origin = table.origin();
    if (const auto model = table.find("model")) {
        scene.origin = model->origin();
        scene.model = places.pathOf(*model);
    }
    scene.viewpoint = readViewpoint(table, {"model", "format", "samples", "clear", "scope"}, places);
    if (const auto scope = table.find("scope"))
        scene.scope = static_cast<Pipeline::Scene::Scope>(scope->choice({"children", "view"}));
    if (const auto format = table.find("format")) {
        scene.format = formatName(parseSceneFormat(format->string(), format->origin()));
        scene.fixedFormat = true;
    }
    if (const auto samples = table.find("samples"))
        scene.samples = std::max(static_cast<int>(samples->integer(0, 64)), 1);
    if (const auto clear = table.find("clear"))
        scene.clear = colourOf(*clear);
}

Pipeline::Image readImageSpec(const Field& table, const Places& places)
{
    table.allowKeys({"kind", "format", "size", "scale", "persistent", "initial", "file", "camera"});
    Pipeline::Image image;
    image.origin = table.origin();
    if (const auto format = table.find("format"))
        image.format = formatName(parseFormat(format->string(), format->origin()));
    if (const auto size = table.find("size")) {
        const std::vector<Field> sides = size->items();
        if (sides.size() != 2 && sides.size() != 3)
            refuse(size->origin(), "'size' must be [width, height] or [width, height, depth]");
        for (std::size_t i = 0; i < sides.size(); ++i)
            if (sides[i].isString())
                image.sizeFrom.at(i) = sides[i].string();
            else
                *std::array{&image.width, &image.height, &image.depth}.at(i) =
                    static_cast<int>(sides[i].integer(1, maxImageSide));
    }
    if (const auto kind = table.find("kind"))
        image.kind = static_cast<Pipeline::ImageKind>(kind->choice(imageKindNames));
    if (const auto scale = table.find("scale"))
        image.scale = scale->number();
    if (const auto persistent = table.find("persistent"))
        image.persistent = persistent->boolean();
    if (const auto initial = table.find("initial"))
        image.initial = colourOf(*initial);
    if (const auto file = table.find("file"))
        image.data = at(*file, [&] {
            const bool sliced = kindOf(image) != ImageKind::Flat;
            return frozen(places.attached(*file) != nullptr ? imageFromNpy(*places.attached(*file), {}, sliced)
                                                            : (sliced ? readVolume : readImage)(places.pathOf(*file)));
        });
    if (const auto camera = table.find("camera"))
        image.camera = readMatrices(*camera, image.data);
    if (image.data && image.initial)
        refuse(table.origin(), "image '{}' can have a file or an initial value, not both", table.key());
    return image;
}

Pipeline::Buffer readBufferSpec(const Field& table, const Places& places)
{
    table.allowKeys({"type", "count", "stride", "persistent", "initial", "values", "file", "length"});
    Pipeline::Buffer buffer;
    buffer.origin = table.origin();
    if (const auto type = table.find("type"))
        buffer.type = type->string();
    if (const auto length = table.find("length"))
        buffer.length = length->string();
    if (const auto count = table.find("count"); count && count->isString())
        buffer.countFrom = count->string();
    else if (count)
        buffer.count = static_cast<std::size_t>(count->integer(1, largestCount));
    if (const auto stride = table.find("stride"))
        buffer.stride = static_cast<std::size_t>(stride->integer(1, largestCount));
    if (const auto persistent = table.find("persistent"))
        buffer.persistent = persistent->boolean();
    if (const auto initial = table.find("initial"))
        buffer.initial = initial->number();

    const auto values = table.find("values");
    const auto file = table.find("file");
    if ((values && file) || ((values || file) && buffer.initial))
        refuse(table.origin(), "buffer '{}' can have only one of values, file and initial", table.key());
    if (values && (buffer.type.empty() || buffer.type == "struct"))
        refuse(table.origin(), "buffer '{}' needs a number type for its values, such as \"float\"", table.key());
    if (values) {
        const std::vector<double> numbers = values->numbers();
        buffer.data = new osg::DoubleArray(numbers.begin(), numbers.end());
    }
    if (file)
        buffer.data = at(*file, [&] {
            return frozen(places.attached(*file) != nullptr ? arrayFromNpy(*places.attached(*file), {})
                                                            : readArray(places.pathOf(*file)));
        });
    return buffer;
}

} // namespace osgCuda::detail
