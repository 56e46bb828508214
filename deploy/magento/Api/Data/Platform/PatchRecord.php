<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Platform;

class PatchRecord
{
    public function __construct(
        private readonly string $source,
        private readonly string $name,
    ) {
    }

    /** @return string */
    public function getSource(): string
    {
        return $this->source;
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }
}
