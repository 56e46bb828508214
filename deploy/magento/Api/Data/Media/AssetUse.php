<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Media;

/**
 * A field whose value mentions an asset.
 */
class AssetUse
{
    public function __construct(
        private readonly string $kind,
        private readonly string $name,
        private readonly string $field,
    ) {
    }

    /** @return string */
    public function getKind(): string
    {
        return $this->kind;
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return string */
    public function getField(): string
    {
        return $this->field;
    }
}
