<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Config;

/**
 * A value for a design field.
 */
class Assignment
{
    /**
     * @param string $name
     * @param string|null $value
     */
    public function __construct(
        private readonly string $name,
        private readonly ?string $value = null,
    ) {
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /**
     * None to inherit.
     *
     * @return string|null
     */
    public function getValue(): ?string
    {
        return $this->value;
    }
}
